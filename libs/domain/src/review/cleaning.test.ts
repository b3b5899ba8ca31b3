import fc from 'fast-check';
import { expect, it } from 'vitest';
import { flagsAt, spanAt } from '../../../../test/support/spans.js';
import { concatReadings, within } from '../readings.js';
import { type Decision, type Flag, cleanReadings, reachOf, seriesReview } from './cleaning.js';
import { covers, labelSpans } from './labels.js';

const readingsOf = (pairs: Record<number, number>) => ({
  t: Float64Array.from(Object.keys(pairs), Number),
  v: Float64Array.from(Object.values(pairs)),
});

function review(raw: ReturnType<typeof readingsOf>, decisions: Decision[], flags: Flag[] = []) {
  const fills = decisions.filter((decision) => decision.action === 'fill');
  return seriesReview(
    flags,
    decisions,
    new Map(fills.map((fill) => [fill, within(raw, reachOf(fill))])),
  );
}

const RAW = readingsOf({ 0: 1, 10: 2, 20: 99, 30: 4, 60: 7, 70: 8 });
const cleaned = (decisions: Decision[], flags?: Flag[]) =>
  cleanReadings(RAW, review(RAW, decisions, flags));
const spike: Decision = { action: 'reject', from: 20, to: 21 };
const fill: Decision = { action: 'fill', from: 11, to: 60, step: 10 };

it('fills both missing and rejected readings from their good neighbours', () => {
  expect(cleaned([spike, fill])).toEqual(
    readingsOf({ 0: 1, 10: 2, 20: 3, 30: 4, 40: 5, 50: 6, 60: 7, 70: 8 }),
  );
  expect([10, 20, 40].map((t) => flagsAt(review(RAW, [spike, fill]), t))).toEqual([
    [],
    ['filled', 'rejected'],
    ['filled'],
  ]);
});

it('draws a fill from corrected values, and leaves the raw ones alone', () => {
  const drift: Decision = { action: 'drift', from: 30, to: 70, startOffset: 0, endOffset: -4 };
  expect(cleaned([spike, fill, drift])).toEqual(
    readingsOf({ 0: 1, 10: 2, 20: 3, 30: 4, 40: 4, 50: 4, 60: 4, 70: 8 }),
  );
  expect(RAW.v[4]).toBe(7);
});

it('drops filled values that are rejected later, or that lose the reading at one end', () => {
  expect([...cleaned([fill, { action: 'reject', from: 35, to: 45 }]).t]).toEqual([
    0, 10, 20, 30, 50, 60, 70,
  ]);
  expect([...cleaned([fill, { action: 'reject', from: 60, to: 61 }]).t]).toEqual([
    0, 10, 20, 30, 70,
  ]);
});

it('lets a person outrank a logger, and a later decision an earlier one', () => {
  const flags = [
    { from: 0, to: 35, flag: 'bad', rejects: true },
    { from: 30, to: 65, flag: 'provisional', rejects: false },
  ];
  const decisions: Decision[] = [{ action: 'accept', from: 10, to: 31 }, spike];
  expect([...cleaned(decisions, flags).t]).toEqual([10, 30, 60, 70]);
  expect([0, 30, 60, 70].map((t) => flagsAt(review(RAW, decisions, flags), t))).toEqual([
    ['bad', 'rejected'],
    ['accepted', 'bad', 'provisional'],
    ['provisional'],
    [],
  ]);
});

const time = fc.integer({ min: 0, max: 100 });
const range = fc.tuple(time, time).map(([a, b]) => ({ from: Math.min(a, b), to: Math.max(a, b) }));

it('cleans page by page as it does at once', () => {
  const decision = fc
    .tuple(range, fc.constantFrom('accept', 'reject', 'fill', 'drift'))
    .map(
      ([span, action]) => ({ ...span, action, step: 2, startOffset: 1, endOffset: 3 }) as Decision,
    );
  fc.assert(
    fc.property(
      fc.uniqueArray(time, { size: 'medium' }),
      fc.array(decision),
      fc.uniqueArray(time),
      (times, decisions, cuts) => {
        const raw = readingsOf(Object.fromEntries(times.map((t) => [t, Math.sin(t)])));
        const reviewed = review(raw, decisions);
        const edges = [-1, ...cuts.sort((a, b) => a - b), 101];
        const pages = edges.slice(1).map((to, i) => ({ from: edges[i], to }));
        const whole = cleanReadings(raw, reviewed);
        expect(
          concatReadings(pages.map((page) => cleanReadings(within(raw, page), reviewed, page))),
        ).toEqual(whole);
        expect(whole.t.every((t, i) => i === 0 || t > whole.t[i - 1])).toBe(true);
      },
    ),
  );
});

it('gives each time the newest label that covers the source', () => {
  const tags = fc.dictionary(fc.constantFrom('site', 'host'), fc.constantFrom('a', 'b'));
  const label = fc.record({ range, tags, metric: fc.constantFrom(null, 'cpu', 'disk') });
  fc.assert(
    fc.property(fc.array(label, { size: 'medium' }), tags, (drawn, own) => {
      const labels = drawn.map(({ range: span, ...rest }, i) => ({
        ...span,
        ...rest,
        label: `${i}`,
      }));
      const series = { metric: 'cpu', tags: own };
      const [spans] = labelSpans(labels, [[series]]);
      const times = [...Array(101).keys()];
      expect(times.map((t) => spanAt(spans, t)?.label)).toEqual(
        times.map(
          (t) =>
            labels.findLast((one) => covers(one, series) && one.from <= t && t < one.to)?.label,
        ),
      );
    }),
  );
});
