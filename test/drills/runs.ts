// Failures under a run.
import { expect, onTestFinished } from 'vitest';
import { until } from '../support/api.js';
import { type Drill, RANK } from './drill.js';
import { holding } from './locks.js';
import type { System } from './system.js';

/** Starts a run, and gives its id once it is planned. No shard is mapped until the map-worker starts. */
async function planned({ mapWorker }: System, drill: Drill, start = () => drill.startRun()) {
  await mapWorker.stop();
  const id = await start();
  await drill.runWhen(id, 'be planned', ({ state }) => state === 'running');
  return id;
}

/** Calls `disturb` while the map-worker is about to save a shard of a run. */
async function midRun(system: System, drill: Drill, disturb: () => Promise<unknown>) {
  const id = await planned(system, drill);
  const shard = `SELECT FROM run_shards WHERE run_id = ${id} AND shard = 0 FOR UPDATE`;
  await holding(system.api, shard, async (caught) => {
    await system.mapWorker.start();
    await caught();
    await disturb();
  });
}

export async function eraseRedis(system: System, drill: Drill) {
  const { api, tellRedis } = system;
  const schedule = await drill.create('schedules', { name: 'often', run: RANK, every: '2s' });
  const schedulers = () => tellRedis('ZCARD', '{stillwell}:reduce:repeat');
  const latest = async () => (await api.get(`runs?scheduleId=${schedule}`)).runs[0]?.id ?? 0;
  await until('the job scheduler', schedulers);

  await midRun(system, drill, () => tellRedis('FLUSHALL'));
  await drill.recover();
  const last = await latest();
  await until('the job scheduler to return', schedulers);
  await until('another scheduled run', async () => (await latest()) > last);
}

export async function loseRedis(system: System, drill: Drill) {
  const { redis, mapWorker } = system;
  await midRun(system, drill, () => redis.kill());
  await drill.startRun();
  await until('a worker to give up its connection', () =>
    mapWorker.output.join().includes('afresh'),
  );
  await drill.nextMessage();
  await redis.start();
}

export async function fillRedis(system: System, drill: Drill) {
  const { api, tellRedis } = system;
  await midRun(system, drill, () => tellRedis('CONFIG', 'SET', 'maxmemory', 1));
  try {
    const id = await drill.startRun();
    await drill.nextMessage();
    expect((await api.get(`runs/${id}`)).state).toBe('queued');
    expect(drill.ledger.answers.has(503)).toBe(false);
  } finally {
    await tellRedis('CONFIG', 'SET', 'maxmemory', 0);
  }
}

export async function freezeMapWorker(system: System, drill: Drill) {
  const { api, mapWorker, reduceWorker } = system;
  const relief = system.another('map-worker');
  onTestFinished(() => relief.stop());
  // Without a reduce-worker the run stays at this stage, so a late write has rows to spoil.
  const id = await planned(system, drill);
  await reduceWorker.stop();
  await holding(system.api, 'LOCK run_shards', async (caught) => {
    await mapWorker.start();
    await caught();
    mapWorker.freeze();
  });
  const versions = () =>
    api.sql('SELECT xmin FROM run_shards WHERE run_id = $1 ORDER BY stage, shard', [id]);
  const { progress } = await api.get(`runs/${id}`);
  expect(progress.shardsDone).toBeLessThan(progress.shards);

  await relief.start();
  await drill.runWhen(id, 'be mapped', (run) => run.progress.shardsDone === progress.shards);
  const saved = await versions();
  // Stopping wakes it, and lets it finish the jobs that it believes it has.
  await mapWorker.stop();
  expect(await versions()).toEqual(saved);
  await system.startAll();
}

export async function failOneShard(system: System, drill: Drill) {
  const { api } = system;
  const id = await planned(system, drill, async () => (await api.post('runs', RANK)).id);
  await api.sql(`UPDATE run_shards SET input = 'damaged' WHERE run_id = $1 AND shard = 1`, [id]);
  await system.mapWorker.start();
  expect(await drill.runWhen(id, 'end', (run) => run.finishedAt)).toMatchObject({
    state: 'failed',
    error: expect.stringContaining('deserialize'),
  });
}

export async function killReducerBeforeEnqueue(system: System, drill: Drill) {
  const { api, reduceWorker, tellRedis } = system;
  // Earlier drills' findings are not published again, so this one has readings of its own.
  const lines = Array.from({ length: 600 }, (_, i) => {
    const value = i === 300 ? 90 : 20 + Math.sin(i * i);
    return `depth,station=well value=${value} ${Date.now() - (600 - i) * 60_000}`;
  });
  await api.post('/write?precision=ms', lines.join('\n'));
  const messages = await drill.subscribe(undefined, { metric: 'depth', verdicts: ['finding'] });
  const run = { ...RANK, select: { metric: 'depth' } };
  const schedule = await drill.create('schedules', {
    name: 'wells',
    run,
    every: '1d',
    paused: true,
  });

  await reduceWorker.stop();
  const { id } = await api.post(`schedules/${schedule}/run`);
  await holding(system.api, `SELECT FROM runs WHERE id = ${id} FOR UPDATE`, async (caught) => {
    await reduceWorker.start();
    await caught();
    await tellRedis('CLIENT', 'PAUSE', 60_000, 'WRITE');
  });
  try {
    await drill.runWhen(id, 'commit its stage', ({ state }) => state === 'running');
    await reduceWorker.kill();
  } finally {
    await tellRedis('CLIENT', 'UNPAUSE');
  }
  expect(await tellRedis('KEYS', `*:map-${id}-*`)).toEqual([]);

  await reduceWorker.start();
  await drill.runWhen(id, 'be done', ({ state }) => state === 'done');
  await until('the finding', () => messages.length > 0);
  expect(messages.flatMap(({ raw }) => JSON.parse(raw).alerts)).toMatchObject([
    { labels: { station: 'well', verdict: 'finding' }, annotations: { value: '90' } },
  ]);
}
