// The mock broker takes every topic, so a refusal needs a stand-in for the client.
import { expect, it, vi } from 'vitest';
import { createConnector, leaseConnectors, listConnectors } from '#storage';
import { openStore } from '../../../../../test/support/store.js';
import { createProducer } from './kafka-client.js';
import { kafkaOutSession } from './kafka-out.js';

vi.mock('./kafka-client.js');

it('waits for a refused topic and names it, without repeating the others with every try', async () => {
  const { db, write } = await openStore();
  const settings = { type: 'kafka-out', name: 'out', brokers: ['127.0.0.1:1'] } as const;
  const id = await createConnector(db, settings);
  const owner = crypto.randomUUID();
  await leaseConnectors(db, owner, []);
  await write(['allowed', 'forbidden'].map((metric) => [metric, { host: 'a' }, 1000, 1]));

  const taken: string[] = [];
  let refused = 'forbidden';
  vi.mocked(createProducer).mockReturnValue({
    check: async () => {},
    close: async () => {},
    async send(byTopic) {
      taken.push(...[...byTopic.keys()].filter((topic) => topic !== refused));
      if (byTopic.has(refused)) throw new Error('Not authorized');
    },
  });
  const stopper = new AbortController();
  const link = { id, owner, db, signal: stopper.signal, onConnected: vi.fn(), report() {} };
  const session = kafkaOutSession(settings, link);
  const backlog = async () => (await listConnectors(db, id))[0].status.backlog;

  await expect(session()).rejects.toThrow('Not authorized');
  for (let i = 0; i < 4; i++)
    await expect(session()).rejects.toThrow('waits for the topic forbidden: Not authorized');
  expect(taken.length).toBeLessThanOrEqual(2);
  expect(await backlog()).toBe(2);

  refused = '';
  link.onConnected.mockImplementation(() => stopper.abort());
  await session();
  expect(taken.filter((topic) => topic === 'forbidden')).toHaveLength(1);
  expect(await backlog()).toBe(0);
});
