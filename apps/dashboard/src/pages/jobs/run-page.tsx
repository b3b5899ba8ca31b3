import { Alert, Grid, Group, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { Run } from '#domain';
import { formatDuration } from '#domain/light';
import { call, withId } from '../../api/client.js';
import { useMay } from '../../shell/session.js';
import { Copyable } from '../../ui/copyable.js';
import { capitalised } from '../../ui/format.js';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Page, Section } from '../../ui/page.js';
import { RowMenu, dangerous } from '../../ui/row-menu.js';
import { Time } from '../../ui/time.js';
import { Result } from './result.js';
import { RunButton } from './run-button.js';
import { RunBadge, subjectOf, titleOf } from './run-words.js';
import { Stages } from './stages.js';

const route = getRouteApi('/jobs/$id');
const FOLLOW_MS = 700;

/** Follows a run until it has ended and none of its jobs is still at work. */
const useFollowed = (id: number) =>
  useQuery({
    queryKey: ['followed run', id],
    queryFn: async () => ({
      run: await call('get', '/api/v1/runs/{id}', withId(id)),
      steps: await call('get', '/api/v1/runs/{id}/stages', withId(id)),
    }),
    refetchInterval({ state: { data } }) {
      if (!data) return false;
      const { plan, stages } = data.steps;
      const all = [plan, ...stages.flatMap(({ shards, reduce }) => [...(shards ?? []), reduce])];
      return data.run.finishedAt === null || all.some(({ state }) => state === 'running')
        ? FOLLOW_MS
        : false;
    },
  });

function Facts({
  run: { state, request, automatic, scheduleId, createdAt, finishedAt },
}: {
  run: Run;
}) {
  return (
    <Group gap="xs" mt={4}>
      <span role="status">
        <RunBadge state={state} />
      </span>
      <span>
        {subjectOf(request, automatic)} · started <Time at={createdAt - (createdAt % 1000)} />
        {finishedAt !== null && ` · took ${formatDuration(finishedAt - createdAt)}`}
        {scheduleId !== null && (
          <>
            {' · '}
            <TextLink to="/jobs" search={{ scheduleId }} underline="always">
              schedule {scheduleId}
            </TextLink>
          </>
        )}
      </span>
    </Group>
  );
}

export function RunPage() {
  const { id } = route.useParams();
  const navigate = route.useNavigate();
  const mayOperate = useMay('operate');
  const query = useFollowed(id);
  const run = query.data?.run;
  const remove = async () => {
    await call('delete', '/api/v1/runs/{id}', withId(id));
    await navigate({ to: '/jobs' });
  };
  return (
    <Page
      title={run ? `${titleOf(run.kind)}, run ${id}` : `Run ${id}`}
      about={run && <Facts run={run} />}
      actions={
        run &&
        mayOperate && (
          <>
            <RunButton run={run} />
            {run.finishedAt !== null && (
              <RowMenu
                name={`run ${id}`}
                actions={[dangerous('Delete', `run ${id}`, 'Its rows go with it.', remove)]}
              />
            )}
          </>
        )
      }
    >
      <Loaded query={query} height={400}>
        {({ run, steps }) => (
          <>
            {run.error && (
              <Alert color="red" title="Why it failed" style={{ whiteSpace: 'pre-line' }}>
                {capitalised(run.error)}
              </Alert>
            )}
            <Grid>
              <Grid.Col span={{ base: 12, md: 7 }} miw={0}>
                <Section
                  title="Steps"
                  about="Each stage maps its shards side by side, then reduces them to one answer."
                >
                  <Stages {...steps} />
                </Section>
              </Grid.Col>
              <Grid.Col span={{ base: 12, md: 5 }} miw={0}>
                <Stack>
                  {run.state === 'done' && <Result run={run} />}
                  <Section title="Request">
                    <Copyable text={JSON.stringify(run.request, null, 2)} label="The request" />
                  </Section>
                </Stack>
              </Grid.Col>
            </Grid>
          </>
        )}
      </Loaded>
    </Page>
  );
}
