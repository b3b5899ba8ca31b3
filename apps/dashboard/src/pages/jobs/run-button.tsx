import { Button, type ButtonProps } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import type { Run } from '#domain';
import { call, withId } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { useMay } from '../../shell/session.js';

export function useFollow() {
  const navigate = useNavigate();
  return ({ id }: { id: number }) => void navigate({ to: '/jobs/$id', params: { id } });
}

/** Cancels a run that is under way, or retries one that ended badly and follows the new one. */
export function RunButton({ run, ...button }: ButtonProps & { run: Run }) {
  const { id, state, automatic, finishedAt } = run;
  const cancel = useAction(() => call('post', '/api/v1/runs/{id}/cancel', withId(id)));
  const retry = useAction(() => call('post', '/api/v1/runs/{id}/retry', withId(id)), {
    onDone: useFollow(),
  });
  const [label, action] = finishedAt === null ? ['Cancel', cancel] : ['Retry', retry];
  if (!useMay('operate') || state === 'done' || (automatic && action === retry)) return null;
  return (
    <Button
      variant="default"
      {...button}
      loading={action.isPending}
      onClick={() => action.mutate()}
    >
      {label}
    </Button>
  );
}
