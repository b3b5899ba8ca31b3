// Runs that nobody waits for, and how their findings reach people.
import { Redis } from 'ioredis';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '#domain';
import { withPostgres } from '../apps/cli/src/up/probes.js';
import { Api, until } from './support/api.js';
import { runCli } from './support/cli.js';
import { startStillwell } from './support/stillwell.js';

const START = Math.floor((Date.now() - 10 * HOUR) / MINUTE) * MINUTE;
const RANK = { kind: 'rank', select: { metric: 'level' } };

let api: Api;
beforeAll(async () => {
  api = new Api(await startStillwell());
});
afterAll(() => api?.server.stop());

const lively = (i: number) => 20 + Math.sin(i * i);
function write(metric: string, from: number, to: number, value: (i: number) => number) {
  const lines = Array.from({ length: to - from }, (_, n) => from + n).map(
    (i) => `${metric},station=mill value=${value(i)} ${START + i * MINUTE}`,
  );
  return api.post('/write?precision=ms', lines.join('\n'));
}
const runsOf = async (id: number) => (await api.get(`runs?scheduleId=${id}`)).runs;
const findings = async () =>
  (await api.get('alerts?verdict=finding')).alerts
    .filter(({ metric }) => metric === 'level')
    .map(({ startedAt }) => (startedAt - START) / MINUTE)
    .sort();
const cli = (...args: string[]) =>
  runCli(args, { STILLWELL_URL: api.server.url, STILLWELL_TOKEN: api.server.token });

/** A finished run that began after this call. */
async function nextRun(id: number) {
  const [{ id: last = 0 } = {}] = await runsOf(id);
  return until('a scheduled run', async () =>
    (await runsOf(id)).find((run) => run.id > last && run.state === 'done'),
  );
}

it('publishes each finding once, as runs overlap and a stretch grows', async () => {
  await write('level', 0, 330, (i) => (i === 100 ? 90 : i >= 300 ? 20.5 : lively(i)));

  const { id } = await api.post('schedules', {
    name: 'watch',
    run: RANK,
    every: '1s',
    window: '1d',
    keep: 2,
  });
  const first = await nextRun(id);
  expect(first.request.to - first.request.from).toBeGreaterThanOrEqual(DAY);
  expect(await findings()).toEqual([100, 300]);

  await write('level', 330, 500, (i) => (i === 450 ? -40 : i < 400 ? 20.5 : lively(i)));
  const { summary } = await nextRun(id);
  expect(summary.findings[0]).toMatchObject({
    type: 'frozen',
    from: START + 300 * MINUTE,
    score: 100,
  });
  expect(await findings()).toEqual([100, 300, 450]);

  const redis = new Redis(api.server.redisUrl);
  await redis.flushall();
  const schedulers = () => redis.zcard('{stillwell}:reduce:repeat');
  await until('the job scheduler', schedulers);
  await nextRun(id);
  expect((await runsOf(id)).length).toBeLessThanOrEqual(3);

  expect(await api.post(`schedules/${id}/pause`)).toMatchObject({ paused: true, nextAt: null });
  await until('no job scheduler', async () => (await schedulers()) === 0);
  await redis.quit();
});

it('ranks and classifies new readings by itself, and publishes what it finds', async () => {
  const hot = (from: number, to: number) => (i: number) =>
    lively(i) + (i >= from && i < to ? 3 : 0);
  await write('heat', 0, 400, (i) => hot(50, 100)(i % 200));
  const label = (from: number, to: number, name: string) => ({
    tags: { station: 'mill' },
    from: START + from * MINUTE,
    to: START + to * MINUTE,
    label: name,
  });
  await api.post('labels', [
    label(0, 400, 'normal'),
    label(50, 100, 'hot'),
    label(250, 300, 'hot'),
  ]);
  await api.rows({ kind: 'train', model: 'heat', method: 'c45', select: { metric: 'heat' } });

  await write('heat', 400, 500, hot(440, 480));
  await write('flow', 0, 300, (i) => (i === 200 ? 70 : lively(i)));
  const found = (rule: string, minute: number) =>
    until(rule, async () =>
      (await api.get('alerts?verdict=finding')).alerts.find(
        (alert) => alert.rule === rule && alert.startedAt === START + minute * MINUTE,
      ),
    );
  expect(await found('automatic rank', 200)).toMatchObject({ metric: 'flow' });
  expect(await found('automatic classify', 440)).toMatchObject({ metric: 'heat' });
  expect(await findings()).toEqual([100, 300, 450]);
});

it('starts no run while the last is under way, and then covers what it missed', async () => {
  const { id, runs } = await withPostgres(api.server.databaseUrl, async (db) => {
    await db.query('BEGIN; LOCK run_rows');
    const { id } = await api.post('schedules', {
      run: { ...RANK, findings: false },
      every: '1s',
      window: '1d',
    });
    await until('two missed ticks', async () => {
      const { lastRun, nextAt } = await api.get(`schedules/${id}`);
      return lastRun && nextAt < Date.now() - 1500;
    });
    expect((await api.send('POST', `schedules/${id}/run`)).status).toBe(409);
    const runs = await runsOf(id);
    await db.query('ROLLBACK');
    return { id, runs };
  });
  expect(runs).toHaveLength(1);
  const { request } = await until('the next run', async () => (await runsOf(id)).at(-2));
  expect(request.from).toBeLessThanOrEqual(runs[0].request.to + 1000 - DAY);
  expect(request.to).toBeGreaterThan(runs[0].request.to + 1500);
  await api.call('DELETE', `schedules/${id}`);
  expect(await runsOf(id)).toEqual([]);
});

it('keeps a cron schedule in its time zone, and retries a failed run, by the CLI', async () => {
  const made = await cli(
    'score',
    '-m',
    'late',
    '--cron',
    '0 6 * * *',
    '--cron-timezone',
    'Asia/Kolkata',
    '--last',
    '1d',
    '--json',
  );
  const { id, nextAt } = JSON.parse(made.stdout);
  expect(nextAt % DAY).toBe(30 * MINUTE);

  expect((await cli('schedules', 'run', String(id))).stderr).toContain('No series matches');
  const [failed] = await runsOf(id);
  await write('late', 0, 30, lively);
  const retried = JSON.parse((await cli('runs', 'retry', String(failed.id), '--json')).stdout);
  expect(retried).toMatchObject({ state: 'done', scheduleId: id, request: failed.request });
  expect(retried.rows).toHaveLength(30);
  expect((await api.send('POST', `runs/${retried.id}/retry`)).status).toBe(409);
});

it.each([
  [{}, 'or cron must be given'],
  [{ every: '1h', run: { kind: 'train-table', model: 'm' } }, 'cannot be repeated'],
  [{ every: '10ms' }, 'at least 1s'],
  [{ cron: '61 * * * *' }, 'is not valid'],
  [{ cron: '0 0 31 2 *' }, 'is not valid'],
  [{ cron: '0 6 * * *', timezone: 'Mars/Olympus' }, 'time zone'],
  [{ every: '1h', window: '1h', run: { ...RANK, from: 0 } }, 'cannot be given with'],
])('refuses the schedule %j', async (fields, message) => {
  const { status, body } = await api.send('POST', 'schedules', { body: { run: RANK, ...fields } });
  expect([status, body.detail]).toEqual([400, expect.stringContaining(message)]);
});
