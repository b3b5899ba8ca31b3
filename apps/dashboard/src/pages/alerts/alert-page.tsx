import { Badge, Grid, Group, List, Stack, Text } from '@mantine/core';
import { getRouteApi } from '@tanstack/react-router';
import type { Alert } from '#domain';
import { formatDuration } from '#domain/light';
import { api, withId } from '../../api/client.js';
import { LIVE } from '../../api/queries.js';
import { useMay } from '../../shell/session.js';
import { AlertBadge } from '../../ui/alert-badge.js';
import { describeBreach } from '../../ui/alert-list.js';
import { capitalised, formatTags, formatValue } from '../../ui/format.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Page, Section } from '../../ui/page.js';
import { Time } from '../../ui/time.js';
import { Answers } from './answers.js';
import { Evidence } from './evidence.js';
import { Deliveries } from './timeline.js';

const route = getRouteApi('/alerts/$id');

function conclusionOf({ verdict, verified, condition, approaching, overruled }: Alert): string {
  if (overruled)
    return `${overruled.by} ruled that this is ${verdict === 'event' ? 'an event' : `a ${verdict?.replace('-', ' ')}`}`;
  if (verdict === null) return 'Held while the evidence comes in';
  if (verdict === 'glitch') return 'A glitch, so nobody was woken';
  if (verdict === 'sensor-fault') return 'The sensor is at fault';
  if (verdict === 'finding') return 'Found by a run';
  if (condition === 'silent') return 'Readings stopped arriving';
  if (approaching) return 'An event upstream is on its way';
  return verified ? 'A real event' : 'Sent because it lasted, though nothing confirmed it';
}

function Verdict({ alert }: { alert: Alert }) {
  const { reasons, repair, approaching, acknowledged, overruled, others = [] } = alert;
  return (
    <Section title={conclusionOf(alert)} about={overruled?.comment}>
      <Stack gap="xs">
        <List size="sm" spacing={2}>
          {reasons.map((reason, i) => (
            <List.Item key={i}>{capitalised(reason)}</List.Item>
          ))}
        </List>
        {approaching && (
          <Text size="sm">
            Expected from <Time at={approaching.earliest} /> to <Time at={approaching.latest} />,
            with a peak of {formatValue(approaching.peak)}.{' '}
            <TextLink to="/alerts/$id" params={{ id: approaching.causeId }} underline="always">
              See it at {formatTags(approaching.upstream)}
            </TextLink>
          </Text>
        )}
        {others.length > 0 && (
          <Text size="sm">Also silent: {others.map(({ metric }) => metric).join(', ')}</Text>
        )}
        {repair && <Text size="sm">What to try: {repair}</Text>}
        {acknowledged && (
          <Text size="sm" c="dimmed">
            Acknowledged by {acknowledged.by} at <Time at={acknowledged.at} />
            {acknowledged.comment && `: ${acknowledged.comment}`}
          </Text>
        )}
      </Stack>
    </Section>
  );
}

function Facts({ alert }: { alert: Alert }) {
  const { rule, ruleId, runId, severity, startedAt, endedAt, late } = alert;
  return (
    <Group gap="xs" mt={4}>
      <AlertBadge alert={alert} />
      <Badge variant="default">{capitalised(severity)}</Badge>
      {late && <Badge variant="default">Arrived late</Badge>}
      <span>
        {describeBreach(alert)} · from <Time at={startedAt} />,{' '}
        {endedAt === null ? 'still open' : `for ${formatDuration(endedAt - startedAt)}`} ·{' '}
        {ruleId === null ? (
          <TextLink to="/jobs/$id" params={{ id: runId ?? 0 }} underline="always">
            {rule}
          </TextLink>
        ) : (
          <TextLink to="/rules/$id" params={{ id: ruleId }} underline="always">
            {rule}
          </TextLink>
        )}
      </span>
    </Group>
  );
}

export function AlertPage() {
  const { id } = route.useParams();
  const mayOperate = useMay('operate');
  const query = api.useQuery('get', '/api/v1/alerts/{id}', withId(id), LIVE);
  const { data } = query;
  return (
    <Page
      title={
        data ? [data.metric, formatTags(data.tags)].filter(Boolean).join(' at ') : `Alert ${id}`
      }
      about={data && <Facts alert={data} />}
      actions={data && mayOperate && <Answers alert={data} />}
    >
      <Loaded query={query} height={400}>
        {(alert) => (
          <Grid>
            <Grid.Col span={{ base: 12, lg: 8 }} miw={0}>
              <Stack>
                <Verdict alert={alert} />
                <Evidence key={id} alert={alert} />
              </Stack>
            </Grid.Col>
            <Grid.Col span={{ base: 12, lg: 4 }} miw={0}>
              <Deliveries id={id} />
            </Grid.Col>
          </Grid>
        )}
      </Loaded>
    </Page>
  );
}
