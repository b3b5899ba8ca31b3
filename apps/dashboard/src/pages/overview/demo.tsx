import { Paper, Progress, Text } from '@mantine/core';
import { useState } from 'react';
import { Demo, type DemoClient, LIMIT_NTU, LIVE_STEPS } from '#demo';
import { send } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';

const pathOf = (path: string) => (path.startsWith('/') ? path : `/api/v1/${path}`);

const client: DemoClient = {
  get: (path, query) => send('get', pathOf(path), { params: { query } }),
  post: (path, body, query) =>
    send('post', pathOf(path), {
      params: { query },
      body,
      ...(typeof body === 'string' && { bodySerializer: String }),
    }),
  delete: (path) => send('delete', pathOf(path)),
};

export function useDemo() {
  const [step, setStep] = useState(0);
  const action = useAction(
    async () => {
      const demo = new Demo(client);
      if ((await demo.audience()).length > 0)
        throw new Error(
          'Subscribers would get the made-up alerts. To go ahead, run: stillwell demo --notify',
        );
      await demo.prepare();
      await demo.stream(setStep);
    },
    { done: 'The demo is over. Open any alert to see why it was sent or held.' },
  );
  return { step, isRunning: action.isPending, start: () => action.mutate() };
}

export type DemoState = ReturnType<typeof useDemo>;

export function DemoProgress({ demo }: { demo: DemoState }) {
  if (!demo.isRunning) return null;
  return (
    <Paper withBorder p="md">
      <Text size="sm" mb="xs">
        Playing a day on a made-up river. The rule: turbidity above {LIMIT_NTU} NTU.
      </Text>
      <Progress aria-label="The demo" value={(100 * demo.step) / LIVE_STEPS} />
    </Paper>
  );
}
