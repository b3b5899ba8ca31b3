// A run's life, and what it survives.
import { setTimeout as sleep } from 'node:timers/promises';
import Papa from 'papaparse';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MINUTE } from '#domain';
import { withPostgres } from '../apps/cli/src/up/probes.js';
import { Api, until } from './support/api.js';
import { calm } from './support/site.js';
import { startStillwell } from './support/stillwell.js';

const READINGS = 3000;
const SPIKE_AT = 2500 * MINUTE;
const SHARDS = 6;
const RANK = { kind: 'rank', select: { metric: 'level' }, top: 20, shards: SHARDS };

let api: Api;
let undisturbed: object[];

beforeAll(async () => {
  api = new Api(await startStillwell());
  const lines = ['a', 'b', 'c', 'd', 'e', 'f'].flatMap((station) =>
    calm(READINGS).map((value, i) => {
      const isSpike = station === 'c' && i * MINUTE === SPIKE_AT;
      return `level,station=${station} value=${isSpike ? 50 : value} ${i * MINUTE}`;
    }),
  );
  await api.post('/write?precision=ms', lines.join('\n'));
  undisturbed = await api.rows(RANK);
});
afterAll(() => api?.server.stop());

/** Starts a run and lets `look` see it before any shard is mapped. */
async function withPausedWorker<T>(look: (id: number) => Promise<T>): Promise<T> {
  // A worker paused in the middle of a pack would hold up the planning too.
  await api.drain('unpackedReadings');
  const worker = api.server.pid('map-worker');
  process.kill(worker, 'SIGSTOP');
  try {
    const { id } = await api.post('runs', RANK);
    await until('the plan', async () => (await api.get(`runs/${id}`)).state === 'running');
    return await look(id);
  } finally {
    process.kill(worker, 'SIGCONT');
  }
}

/** Calls `disturb` when a run has only `held` shards left to save, and returns the run's rows. */
function disturbedRows(held: number, disturb: (id: number) => Promise<unknown>) {
  return withPostgres(api.server.databaseUrl, async (db) => {
    await db.query('BEGIN');
    const id = await withPausedWorker(async (id) => {
      await db.query('SELECT FROM run_shards WHERE run_id = $1 AND shard < $2 FOR UPDATE', [
        id,
        held,
      ]);
      return id;
    });
    await until('the other shards', async () => {
      const { progress } = await api.get(`runs/${id}`);
      return progress.shardsDone === progress.shards - held;
    });
    await disturb(id);
    await db.query('ROLLBACK');
    await api.get(`runs/${id}?wait=50s`);
    return api.get(`runs/${id}/rows`);
  });
}

/** The Postgres sessions that are waiting to save a held shard, longest first. */
const waitingSaves = () =>
  api.sql(
    `SELECT pid FROM pg_stat_activity
     WHERE wait_event_type = 'Lock' AND query LIKE 'UPDATE run_shards%' ORDER BY query_start`,
  );
const cutOff = ({ pid }: { pid: number }) => api.sql('SELECT pg_terminate_backend($1)', [pid]);

describe('a run', () => {
  it('answers 200 when it ends within the wait', async () => {
    expect(await api.send('POST', 'runs?wait=50s', { body: RANK })).toMatchObject({
      status: 200,
      body: { state: 'done', automatic: false, error: null, progress: { stage: 2, stages: 2 } },
    });
    expect(undisturbed).toHaveLength(20);
    expect(undisturbed[0]).toMatchObject({ tags: { station: 'c' }, t: SPIKE_AT, v: 50 });
  });

  it('answers 202 until then, shows its progress, and can be cancelled', async () => {
    const [cancelled, kept] = await withPausedWorker(async (id) => {
      const { status, headers, body } = await api.send('POST', 'runs?wait=50ms', { body: RANK });
      expect([status, headers.get('location')]).toEqual([202, `/api/v1/runs/${body.id}`]);
      expect((await api.get(`runs/${id}`)).progress).toEqual({
        stage: 0,
        stages: 2,
        shardsDone: 0,
        shards: SHARDS,
      });
      expect((await api.post(`runs/${id}/cancel`)).state).toBe('cancelled');
      return [id, body.id];
    });

    expect((await api.get(`runs/${kept}?wait=50s`)).state).toBe('done');
    expect((await api.post(`runs/${kept}/cancel`)).state).toBe('done');
    expect(await api.send('GET', `runs/${cancelled}/rows`)).toMatchObject({
      status: 409,
      body: { detail: expect.stringContaining('cancelled') },
    });
    await api.call('DELETE', `runs/${kept}`);
    expect((await api.send('GET', `runs/${kept}`)).status).toBe(404);
  });

  it('fails with the real error, in planning or in a shard', async () => {
    // This name must not be mistaken for news of a lost connection.
    const select = { metric: 'connections' };
    expect(await api.post('runs?wait=50s', { kind: 'rank', select })).toMatchObject({
      state: 'failed',
      error: 'No series matches {"metric":"connections"}',
    });
    const rule = { name: 'r', select: RANK.select, when: { above: 9 }, preset: 'river' };
    expect(
      await api.post('runs?wait=50s', {
        kind: 'backtest',
        rule: { ...rule, roles: { tide: 'x' } },
      }),
    ).toMatchObject({ state: 'failed', error: expect.stringContaining('tide') });
  });

  it('gives CSV that a spreadsheet will not run', async () => {
    const metric = '=SUM(A1,"x")';
    const points = calm(30).map((value, timestamp) => ({ metric, timestamp, value: -value }));
    await api.post('/api/put', points);
    const { id } = await api.post('runs?wait=50s', { kind: 'rank', select: { metric } });
    const accept = 'text/csv';
    const { headers, body } = await api.send('GET', `runs/${id}/rows`, { headers: { accept } });

    expect(headers.get('content-type')).toContain(accept);
    const rows = await api.get(`runs/${id}/rows`);
    expect(rows).toHaveLength(30);
    expect(
      Papa.parse(body, { header: true, dynamicTyping: true, skipEmptyLines: true }).data,
    ).toEqual(rows.map((row) => ({ ...row, metric: `'${metric}`, tags: '{}' })));
  });

  it('gives an empty array for a range without readings', async () => {
    for (const kind of ['rank', 'score'])
      expect(await api.rows({ kind, select: RANK.select, from: '2000-01-01' })).toEqual([]);
  });

  it('scores every reading, from its past only', async () => {
    const request = { kind: 'score', select: { metric: 'level', tags: { station: 'c' } } };
    const rows = await api.rows(request);
    expect(rows).toHaveLength(READINGS);
    expect(rows.filter(({ score }) => !(score >= 0 && score <= 1))).toEqual([]);
    expect(rows.find(({ t }) => t === SPIKE_AT).score).toBeGreaterThanOrEqual(0.5);
    expect(await api.rows({ ...request, to: SPIKE_AT })).toEqual(
      rows.filter(({ t }) => t < SPIKE_AT),
    );
  });
});

describe('a run gives the same rows', () => {
  it('when one shard keeps losing its connection while another is slow', async () => {
    const rows = await disturbedRows(2, async (id) => {
      // Three failures are as many as the queue allows a job.
      for (let failures = 0, last = 0; failures < 3; failures++) {
        const save = await until('an attempt', async () => {
          const [, second] = await waitingSaves();
          return second?.pid !== last && second;
        });
        await cutOff(save);
        last = save.pid;
      }
      // The reconciler looks meanwhile, and must not count each look as another failure.
      await sleep(2500);
      expect(await api.sql('SELECT setbacks FROM runs WHERE id = $1', [id])).toEqual([
        { setbacks: 0 },
      ]);
    });
    expect(rows).toEqual(undisturbed);
  });

  it('when its map-worker is killed', async () => {
    const rows = await disturbedRows(1, async () => {
      const save = await until('the save', async () => (await waitingSaves())[0]);
      process.kill(api.server.pid('map-worker'), 'SIGKILL');
      // Or Postgres would finish the dead worker's save.
      await cutOff(save);
    });
    expect(rows).toEqual(undisturbed);
  });
});

it('ranks new readings without being asked', async () => {
  const run = await until('an automatic run', async () =>
    (await api.get('runs')).runs.findLast(({ automatic, state }) => automatic && state === 'done'),
  );
  const [top] = await api.get(`runs/${run.id}/rows`);
  expect(top).toMatchObject({ metric: 'level', tags: { station: 'c' }, t: SPIKE_AT });
});
