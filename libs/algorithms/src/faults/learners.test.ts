import fc from 'fast-check';
import { expect, it } from 'vitest';
import { seededRandom } from '../random.js';
import { bayesShares, countRow, createCounts, fitBayes, mergeCounts } from './bayes.js';
import { binExamples, readBinnedRow } from './bins.js';
import { c45Shares, growC45 } from './c45.js';
import { chooseDecision } from './decision.js';
import { argMax, rowsWhere } from './examples.js';
import { forestShares } from './forest.js';
import { growTree } from './grower.js';
import { featureChances } from './relevance.js';
import { createTrail, extendTrail, meanOf, spreadOf } from './trail.js';

const value = fc.oneof(
  fc.integer({ min: -1000, max: 1000 }).map((n) => n / 8),
  fc.constant(NaN),
);
const labelled = fc.array(fc.tuple(value, fc.constantFrom(0, 1, 2, NaN), fc.nat(2)), {
  minLength: 1,
  maxLength: 60,
});
const examplesOf = (rows: number[][]) => ({
  columns: [0, 1].map((f) => Float64Array.from(rows, (row) => row[f])),
  levels: [0, 3],
  labels: Uint8Array.from(rows, (row) => row[2]),
  classes: 3,
});

function countAll(rows: number[][]) {
  const counts = createCounts([0, 3], 3);
  for (const [x, y, label] of rows) countRow(counts, Float64Array.of(x, y), label);
  return counts;
}

it('merges naive Bayes counts into those of one pass', () => {
  fc.assert(
    fc.property(labelled, fc.nat(60), (rows, cut) => {
      const merged = mergeCounts([countAll(rows.slice(0, cut)), countAll(rows.slice(cut))]);
      const flat = ({ rows, tallies }) => [...rows, ...tallies[0], ...tallies[1]];
      expect(flat(merged)).toEqual(flat(countAll(rows)).map((x) => expect.closeTo(x, 6)));
    }),
  );
});

it('gives shares that sum to 1, whatever is constant or missing', () => {
  fc.assert(
    fc.property(labelled, value, (rows, x) => {
      const [examples, row] = [examplesOf(rows), Float64Array.of(x, NaN)];
      const all = rowsWhere(rows.length, () => true);
      const total = (shares: number[]) => shares.reduce((a, b) => a + b);
      expect(total(bayesShares(fitBayes(countAll(rows)), row))).toBeCloseTo(1, 9);
      expect(total(c45Shares(growC45(examples, all), row))).toBeCloseTo(1, 9);
    }),
  );
});

it('sends a binned row down a tree as it does the row itself', () => {
  fc.assert(
    fc.property(labelled, (rows) => {
      const binned = binExamples(examplesOf(rows), new Int32Array(0));
      const byClass = [0, 1, 2].map((c) => rowsWhere(rows.length, (row) => rows[row][2] === c));
      const trees = [growTree(binned, byClass, 0.5, seededRandom('a'))];
      const forest = { trees, classes: 3, usual: binned.usual };
      rows.forEach(([x, y], at) => {
        const row = new Float64Array(2);
        readBinnedRow(binned, at, row);
        const shares = forestShares(forest, row);
        expect(shares).toEqual(forestShares(forest, Float64Array.of(x, y)));
        expect(shares[argMax(shares)]).toBeGreaterThan(0.3);
      });
    }),
  );
});

it('favours a metric that steps with the classes over one that drifts through them', () => {
  const labels = Uint8Array.from({ length: 200 }, (_, i) => [0, 1, 2, 0][Math.floor(i / 50)]);
  const columns = [(i) => labels[i] + (i % 3) / 10, (i) => i, () => 7].map((at) =>
    Float64Array.from(labels.keys(), at),
  );
  const binned = binExamples({ columns, labels, levels: [0, 0, 0], classes: 3 }, new Int32Array(0));
  const byClass = [0, 1, 2].map((c) => rowsWhere(200, (row) => labels[row] === c));
  expect(featureChances(binned, byClass)).toEqual([1, 0.02, 0.02]);
});

it('lowers the cut-off for faint faults, but never asks for more than a majority', () => {
  const cutoffFor = (normal: number, fault: number) =>
    chooseDecision([
      { isFault: false, weight: 9, normalShare: 1 - normal, distance: 0 },
      { isFault: true, weight: 1, normalShare: 1 - fault, distance: 0 },
    ]).cutoff;
  expect(cutoffFor(0.14, 0.31)).toBe(0.225);
  expect(cutoffFor(0.4, 1)).toBe(0.5);
  expect(cutoffFor(0.3, 0.3)).toBe(0.5);
});

it('keeps exact window sums after a huge value has passed', () => {
  const trail = createTrail([4]);
  [1, 3e38, 5, 6, 1, 2, 3, 4].forEach((x, t) => extendTrail(trail, t, x));
  expect([meanOf(trail, 0), spreadOf(trail, 0)]).toEqual([2.5, Math.sqrt(1.25)]);
});
