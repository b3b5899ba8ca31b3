// From a write to its subscribers' webhooks.
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '#domain';
import type { Api } from '../api.js';
import { cpuSeconds, report, spread, timed } from './measure.js';

const MATCHING = 10_000;
const UNRELATED = 100_000;

/** Each shares something with the alerts, so that no single field tells them apart. */
function unrelatedMatch(i: number): object {
  const near = { latitude: -60 + (i % 100), longitude: (i % 3571) / 20, km: 5 + (i % 20) };
  return [
    { metric: 'turbidity', tags: { site: 'river', station: `s${i}` } },
    { rule: 'turbid', tags: { station: { glob: `s${i}-*` } } },
    { metric: 'turbidity', near },
    { tags: { site: 'river' }, verdicts: ['sensor-fault'] },
  ][i % 4];
}

export async function fanout(api: Api): Promise<void> {
  const arrivals = new EventEmitter();
  const reached = new Set<string>();
  let wanted = 0;
  const receiver = createServer((request, response) => {
    request.resume().on('end', () => {
      response.end();
      if (reached.add(request.url!).size === wanted) arrivals.emit('all');
    });
  });
  await once(receiver.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  const origin = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;

  let made = 0;
  async function subscribe(count: number, matchOf: (i: number) => object): Promise<void> {
    const end = made + count;
    const worker = async () => {
      while (made < end)
        await api.post('subscriptions', {
          match: matchOf(made),
          channel: { type: 'webhook', url: `${origin}/${made++}` },
        });
    };
    await Promise.all(Array.from({ length: 16 }, worker));
  }

  /** Milliseconds until every subscriber has heard of each of several alerts. */
  async function alarms(station: string, subscribers: number, rounds: number): Promise<number[]> {
    const times: number[] = [];
    for (let i = 0; i < 2 * rounds; i++) {
      reached.clear();
      wanted = subscribers;
      const line = `turbidity,site=river,station=${station} value=${i % 2 === 0 ? 30 : 5}`;
      const [ms] = await timed(() =>
        Promise.all([once(arrivals, 'all'), api.call('/write', line)]),
      );
      if (i % 2 === 0) times.push(ms);
      while ((await api.call<Status>('/api/v1/status')).pendingDeliveries > 0) await sleep(20);
    }
    return times;
  }

  console.log('One alert, from the write to the last webhook');
  await api.post('rules', {
    name: 'turbid',
    select: { metric: 'turbidity' },
    when: { above: 25 },
    for: '0s',
  });
  const location = { latitude: 45, longitude: -100 };
  await api.call(
    '/api/v1/sources/location',
    JSON.stringify({ tags: { site: 'river', station: 'lone' }, location }),
    'PUT',
  );
  await subscribe(1, () => ({ tags: { station: 'lone' } }));
  await alarms('lone', 1, 20);
  report('1 subscription', spread(await alarms('lone', 1, 50), 'ms'));

  await subscribe(MATCHING, () => ({ tags: { station: 'town' } }));
  const supervisor = api.server.pid('supervisor');
  const before = cpuSeconds(supervisor);
  const seconds = (await alarms('town', MATCHING, 3)).map((ms) => ms / 1000);
  report('10,000 matching subscriptions', spread(seconds, 's'));
  report(
    '  CPU for each 10,000 messages',
    `${((cpuSeconds(supervisor) - before) / 6).toFixed(1)} s`,
  );

  await subscribe(UNRELATED, unrelatedMatch);
  report('1 subscription, among 110,000 unrelated', spread(await alarms('lone', 1, 50), 'ms'));
  receiver.close().closeAllConnections();
}
