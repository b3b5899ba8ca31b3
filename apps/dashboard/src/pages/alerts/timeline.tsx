import { Alert, Box, Stack, Text, Timeline } from '@mantine/core';
import type { TimelineEntry } from '#domain';
import { api, withId } from '../../api/client.js';
import { LIVE } from '../../api/queries.js';
import { DataTable } from '../../ui/data-table.js';
import { capitalised } from '../../ui/format.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Empty, Section } from '../../ui/page.js';
import { Time } from '../../ui/time.js';
import { Period } from './silences.js';

/** The newest, as an alert with many subscribers has thousands. */
const SHOWN = 60;

const COLORS: Record<TimelineEntry['kind'], string> = {
  verdict: 'cyan',
  answer: 'teal',
  held: 'gray',
  dropped: 'gray',
  escalated: 'orange',
  message: 'indigo',
  attempt: 'indigo',
};

/** The latest reasons stand beside the timeline, so each step's are folded away. */
function VerdictStep({ text }: { text: string }) {
  const [step, ...reasons] = text.split(': ');
  if (reasons.length === 0) return capitalised(step);
  return (
    <details>
      <summary style={{ cursor: 'pointer' }}>{capitalised(step)}</summary>
      {capitalised(reasons.join(': '))}
    </details>
  );
}

export function Deliveries({ id }: { id: number }) {
  const query = api.useQuery('get', '/api/v1/alerts/{id}/timeline', withId(id), LIVE);
  return (
    <Loaded query={query} height={300}>
      {({ entries, silence, subscriptions }) => {
        const nameOf = (id: number) =>
          subscriptions.find((one) => one.id === id)?.name ?? `Subscription ${id}`;
        return (
          <Stack>
            {silence && (
              <Alert color="gray" title={`Silenced by ${silence.author}`}>
                <Period {...silence} />
                {silence.comment && `: ${silence.comment}`}
              </Alert>
            )}
            <Section
              title="Timeline"
              about={entries.length > SHOWN && `The last ${SHOWN} of ${entries.length} steps`}
            >
              <Timeline active={SHOWN} bulletSize={12} lineWidth={2}>
                {entries.slice(-SHOWN).map(({ at, kind, subscriptionId, text }, i) => (
                  <Timeline.Item key={i} color={COLORS[kind]}>
                    <Text size="xs" c="dimmed" lh={1}>
                      <Time at={at - (at % 1000)} />
                      {subscriptionId !== null && ` · ${nameOf(subscriptionId)}`}
                    </Text>
                    <Box fz="sm" mt={4}>
                      {kind === 'verdict' ? <VerdictStep text={text} /> : capitalised(text)}
                    </Box>
                  </Timeline.Item>
                ))}
              </Timeline>
            </Section>
            <Section title="Who was told" flush>
              <DataTable
                label="Subscriptions"
                rows={subscriptions}
                keyOf={(one) => one.id}
                columns={[
                  { title: 'Subscription', cell: (one) => nameOf(one.id) },
                  { title: 'Told', cell: ({ told }) => (told ? 'Yes' : 'No') },
                  { title: 'Why', cell: ({ why }) => capitalised(why) },
                ]}
                empty={
                  <Empty title="You have no subscription">
                    <TextLink to="/settings">Subscribe</TextLink>
                  </Empty>
                }
              />
            </Section>
          </Stack>
        );
      }}
    </Loaded>
  );
}
