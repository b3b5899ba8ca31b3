import { Button, Group, Progress, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Run } from '#domain';
import { api, call, withId } from '../api/client.js';
import { useAction } from '../api/use-action.js';
import { useMay } from '../shell/session.js';
import { ErrorNote } from './error-note.js';
import { Loaded } from './loaded.js';

interface Props {
  id: number;
  /** What it must be, as its id may come from a URL. */
  kind: string;
  children: (run: Run) => ReactNode;
}

function Working({ id, state, progress: { stage, stages, shardsDone, shards } }: Run) {
  const mayOperate = useMay('operate');
  const cancel = useAction(() => call('post', '/api/v1/runs/{id}/cancel', withId(id)));
  return (
    <Stack gap="xs" py="md" role="status" aria-label="Loading">
      <Group justify="space-between">
        <Text size="sm">
          {state === 'queued'
            ? 'Waiting for a worker'
            : `Working on stage ${stage + 1} of ${stages}`}
        </Text>
        {mayOperate && (
          <Button variant="default" size="xs" onClick={() => cancel.mutate()}>
            Cancel
          </Button>
        )}
      </Group>
      <Progress
        aria-label={`Run ${id}`}
        value={(100 * (stage + shardsDone / (shards || 1))) / stages}
      />
    </Stack>
  );
}

/** A run's progress while it works, and then its result or its error. */
export function RunOutcome({ id, kind, children }: Props) {
  const query = api.useQuery('get', '/api/v1/runs/{id}', withId(id), {
    refetchInterval: ({ state }) => state.data?.finishedAt === null && 500,
  });
  return (
    <Loaded query={query} height={200}>
      {(run) => {
        if (run.kind !== kind) return <ErrorNote error={`Run ${id} is not a ${kind} run.`} />;
        if (run.finishedAt === null) return <Working {...run} />;
        if (run.state === 'done') return children(run);
        return <ErrorNote error={run.error ?? `The run was ${run.state}.`} />;
      }}
    </Loaded>
  );
}
