import { afterEach, expect, it } from 'vitest';
import { LIMITS, RUN_READINGS } from '#domain';
import { runInMemory } from '../../../test/support/memory-runs.js';

const usual = structuredClone({ LIMITS, RUN_READINGS });
afterEach(() => {
  Object.assign(LIMITS, usual.LIMITS);
  Object.assign(RUN_READINGS, usual.RUN_READINGS);
});

const t = Array.from({ length: 60 }, (_, i) => 1000 * i);
const STORED = ['a', 'b'].map((metric, m) => ({ metric, t, v: t.map((at) => Math.sin(at + m)) }));
const labels = ['normal', 'bad'].map((label, i) => ({
  tags: {},
  from: 30_000 * i,
  to: 30_000 * (i + 1),
  label,
}));
const models = [];
const run = (request) => runInMemory(request, STORED, 8192, { labels, models });
const backtest = (when) => ({ kind: 'backtest', rule: { name: 'r', select: {}, when } });

it.each([
  ['rank', 120, { kind: 'rank' }],
  ['rank', 120, { kind: 'rank', method: 'knn' }],
  ['train', 120, { kind: 'train', model: 'm', method: 'naive-bayes' }],
  ['classify', 120, { kind: 'classify', model: 'm' }],
  ['classifyByColumn', 120, { kind: 'classify', model: 'm', rows: false }],
  ['forecast', 120, { kind: 'forecast' }],
  ['regress', 240, { kind: 'regress', predictors: {} }],
  ['backtest', 120, backtest({ above: 2 })],
  ['slowBacktest', 120, backtest({ fault: { model: 'm' } })],
])('takes a run at the limit for %s, and refuses one past it', async (work, readings, request) => {
  RUN_READINGS[work] = readings;
  await run(request);
  RUN_READINGS[work] = readings - 1;
  await expect(run(request)).rejects.toThrow(
    `take in ${readings} readings, and the limit for such a run is ${readings - 1}`,
  );
});

it.each([
  ['labelsPerRun', { kind: 'train', model: 'm' }, 'over 1 labelled ranges'],
  ['rowsPerRun', { kind: 'rank', top: 'all' }, 'could give 120 rows'],
  ['rowsPerRun', { kind: 'classify', method: 'bands' }, 'keep only the summary'],
])('refuses a run past %s', async (limit, request, message) => {
  LIMITS[limit] = 1;
  await expect(run(request)).rejects.toThrow(message);
});
