import { expect, it } from 'vitest';
import { createDetector, scoreNext, seededRandom } from '#algorithms';
import { MINUTE } from '#domain';
import { runInMemory } from '../../../test/support/memory-runs.js';

const COUNT = 70_000;
const STEP = 15 * MINUTE;
const random = seededRandom('river');
const t = Array.from({ length: COUNT }, (_, i) => i * STEP);
const storm = (i: number) => (i % 5000 >= 4000 && i % 5000 < 4006 ? 1 : 0);
const spike = (i: number) => (i % 5000 === 2000 ? 1 : 0);
const stored = [
  { metric: 'turbidity', t, v: t.map((_, i) => 5 + random() + 200 * (storm(i) + spike(i))) },
  { metric: 'level', t, v: t.map((_, i) => 40 + random() + 30 * storm(i)) },
];
const rule = { name: 'r', select: { metric: 'turbidity' }, when: { above: 25 }, preset: 'river' };

it('scores every reading as one pass of the detector does', async () => {
  const detector = createDetector();
  const expected = t.map((time, i) => scoreNext(detector, time, stored[0].v[i]));
  const { rows, summary } = await runInMemory(
    { kind: 'score', select: { metric: 'turbidity' } },
    stored,
    5000,
  );
  expect(rows.map(({ score }) => score).join()).toBe(expected.join());
  expect(summary.rows).toBe(COUNT);

  const later = await runInMemory(
    { kind: 'score', select: { metric: 'turbidity' }, from: t[2000], to: t[2010] },
    stored,
  );
  expect(later.rows).toEqual(rows.slice(2000, 2010));
});

it('backtests a rule beside a plain threshold and one with for', async () => {
  const { rows, summary } = await runInMemory({ kind: 'backtest', rule }, stored);
  expect(summary).toEqual({
    series: 1,
    readings: COUNT,
    rule: { sent: 14, meanDelayMs: 0, held: 14, sensorFaults: 0 },
    plainThreshold: { sent: 28, meanDelayMs: 0 },
    for: { sent: 14, meanDelayMs: STEP },
  });
  expect((await runInMemory({ kind: 'backtest', rule }, stored, 999)).rows).toEqual(rows);
  const window = await runInMemory({ kind: 'backtest', rule, from: t[3990], to: t[4100] }, stored);
  expect(window.rows).toMatchObject([
    { verdict: 'event', startedAt: t[4000], notifiedAt: t[4000] },
  ]);
});
