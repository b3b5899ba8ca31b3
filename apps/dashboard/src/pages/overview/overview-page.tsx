import { Grid, SimpleGrid, Stack, Text } from '@mantine/core';
import type { Overview } from '#domain';
import { api } from '../../api/client.js';
import { LIVE } from '../../api/queries.js';
import { AlertList } from '../../ui/alert-list.js';
import { formatCount } from '../../ui/format.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Empty, Page, Section } from '../../ui/page.js';
import { DemoProgress, useDemo } from './demo.js';
import { NextStep } from './next-step.js';
import { GROUPS, OpenGroup } from './open-group.js';
import { Tile } from './tile.js';
import { Welcome } from './welcome.js';

function Ended() {
  const latest = api.useQuery(
    'get',
    '/api/v1/alerts',
    { params: { query: { isOver: 'true', limit: 7 } } },
    LIVE,
  );
  return (
    <Section
      title="Lately"
      flush
      actions={
        <TextLink to="/alerts" fz="sm">
          All alerts
        </TextLink>
      }
    >
      <Loaded query={latest}>
        {({ alerts }) =>
          alerts.length > 0 ? (
            <AlertList alerts={alerts} />
          ) : (
            <Empty title="Nothing yet">
              Alerts that are over appear here, sent and held alike.
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}

function Summary({ overview }: { overview: Overview }) {
  const { open, week, hasRules, hasSilenceRules } = overview;
  const isCalm = Object.values(open).every(({ total }) => total === 0);
  return (
    <>
      <SimpleGrid cols={{ base: 2, md: 4 }} spacing={{ base: 'xs', sm: 'md' }}>
        <Tile {...GROUPS.events} count={open.events.total} color="red">
          {formatCount(week.events)} in the last 7 days
        </Tile>
        <Tile {...GROUPS.faults} count={open.faults.total} color="orange">
          {formatCount(week.faults)} in the last 7 days
        </Tile>
        <Tile {...GROUPS.silent} count={open.silent.total} color="violet">
          {hasSilenceRules ? 'Overdue with their readings' : 'No rule watches for silence'}
        </Tile>
        <Tile
          title="False alarms held"
          count={week.held}
          color="teal"
          search={{ verdict: 'glitch' }}
        >
          In the last 7 days
        </Tile>
      </SimpleGrid>
      <NextStep {...overview} />
      <Grid>
        <Grid.Col span={{ base: 12, md: isCalm ? 12 : 7 }} miw={0}>
          <Stack>
            {(['events', 'pending', 'faults', 'silent'] as const).map((key) => (
              <OpenGroup key={key} {...GROUPS[key]} {...open[key]} />
            ))}
            {isCalm && (
              <Section title={hasRules ? 'All is calm' : 'Nothing is watched yet'}>
                <Text size="sm" c="dimmed">
                  Events, broken sensors and silent sources appear here as they happen, worst first.
                </Text>
              </Section>
            )}
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: isCalm ? 12 : 5 }} miw={0}>
          <Ended />
        </Grid.Col>
      </Grid>
    </>
  );
}

export function OverviewPage() {
  const demo = useDemo();
  const overview = api.useQuery('get', '/api/v1/overview', {}, LIVE);
  return (
    <Page title="Overview">
      <DemoProgress demo={demo} />
      <Loaded query={overview} height={400}>
        {(data) => (data.hasSeries ? <Summary overview={data} /> : <Welcome demo={demo} />)}
      </Loaded>
    </Page>
  );
}
