// What a second map worker gives, and what follows for ten from the cost of a shard.
import { deepStrictEqual } from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '#algorithms';
import type { Run, RunStages } from '#domain';
import { cleanEnvironment } from '../../test/support/stillwell.js';
import type { Api } from '../api.js';
import { cpuSeconds, printTable, ratio, spread, timed } from './measure.js';

const ROUNDS = 3;
const MANY = 10;

/** Runs `work` while one more map worker serves the queues. */
async function withSecondWorker<T>(api: Api, work: () => Promise<T>): Promise<T> {
  const { databaseUrl, redisUrl } = api.server;
  const env = { ...cleanEnvironment(), DATABASE_URL: databaseUrl, REDIS_URL: redisUrl };
  const child = spawn(process.execPath, ['dist/apps/map-worker/src/main.js'], {
    env,
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');
  const workers = async () => {
    const { queues } = await api.call<{ queues: { name: string; workers: number }[] }>(
      '/api/v1/queues',
    );
    return queues.find(({ name }) => name === 'map')!.workers;
  };
  try {
    while ((await workers()) < 2) {
      if (child.exitCode !== null)
        throw new Error(`The second worker exited with ${child.exitCode}`);
      await sleep(200);
    }
    return await work();
  } finally {
    child.kill();
    await exited;
  }
}

/** Times are in milliseconds. `serial` is all but the scoring shards, which alone can be shared out. */
async function measure(api: Api, request: object) {
  const { rows } = await api.run(request);
  const cpuMs = (name: 'map-worker' | 'postgres') => 1000 * cpuSeconds(api.server.pid(name));
  const before = { worker: cpuMs('map-worker'), postgres: cpuMs('postgres') };
  const [times, serial]: number[][] = [[], []];
  let shards = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const [ms, answer] = await timed(() => api.run(request));
    deepStrictEqual(answer.rows, rows);
    const [{ id }] = (await api.call<{ runs: Run[] }>('/api/v1/runs?limit=1')).runs;
    const scoring = (await api.call<RunStages>(`/api/v1/runs/${id}/stages`)).stages[1].shards!;
    const ends = scoring.flatMap(({ startedAt, finishedAt }) => [startedAt!, finishedAt!]);
    times.push(ms);
    serial.push(ms - (Math.max(...ends) - Math.min(...ends)));
    shards = scoring.length;
  }
  const worker = (cpuMs('map-worker') - before.worker) / ROUNDS / shards;
  const postgres = (cpuMs('postgres') - before.postgres) / ROUNDS / shards;
  return { rows, times, serial: median(serial), shards, worker, postgres };
}

export async function compareWorkers(api: Api, requests: Record<string, object>): Promise<void> {
  async function measureAll() {
    const all = [];
    for (const request of Object.values(requests)) all.push(await measure(api, request));
    return all;
  }
  const ones = await measureAll();
  const twos = await withSecondWorker(api, measureAll);
  printTable(
    [
      'Ranking',
      'One worker',
      'Two',
      'Gain',
      'Shards',
      "A shard's CPU: worker, Postgres",
      'Not shared out',
      `${MANY} workers, predicted`,
      'Workers a Postgres core feeds',
    ],
    Object.keys(requests).map((name, i) => {
      const { rows, times, serial, shards, worker, postgres } = ones[i];
      deepStrictEqual(twos[i].rows, rows);
      const predicted = serial + Math.ceil(shards / MANY) * (worker + postgres);
      return [
        name,
        spread(times, 'ms'),
        spread(twos[i].times, 'ms'),
        ratio(times, twos[i].times),
        shards,
        `${spread([worker], 'ms')}, ${spread([postgres], 'ms')}`,
        spread([serial], 'ms'),
        `${spread([predicted], 'ms')}, ${ratio(times, [predicted])}`,
        (worker / postgres).toFixed(1),
      ];
    }),
  );
  console.log(
    'The prediction gives each worker a core, and Postgres enough to feed them. It is the time that is\n' +
      "not shared out, plus one shard's CPU for each turn that the workers take.",
  );
}
