import fc from 'fast-check';
import { expect, it } from 'vitest';
import { seededRandom } from '../random.js';
import { quantileSorted } from '../statistics.js';
import {
  Cells,
  NO_TAILS,
  cellWidthFor,
  coMomentsOf,
  extendTails,
  kthDistances,
  mahalanobis,
  normalUpperQuantile,
  sparseCounts,
  standardiser,
  studentUpperQuantile,
  tietjenMoore,
  tietjenMooreCritical,
} from './index.js';

const V = Float64Array.of(1, 2, 3, 4, 10, 12, 30);
const sortedValues = fc
  .array(
    fc.oneof(
      fc.integer({ min: -30, max: 30 }).map((n) => n / 10),
      fc.double({ min: -1e300, max: 1e300, noNaN: true }),
    ),
    { minLength: 5, maxLength: 80, size: 'max' },
  )
  .map((values) => Float64Array.from(values).sort());
const distancesFrom = (x, values) => values.map((other) => Math.abs(x - other)).sort();

it.each([
  [0.025, 1, 12.7062047362],
  [0.025, 10, 2.22813885199],
  [0.003125, 6, 4.1151701176],
  [0.05 / 108, 52, 3.51308638117],
  [2.5e-6, 9998, 4.56728148644],
  [2.5e-8, 999998, 5.45135229989],
])("gives Student's t with %d above it at %d degrees of freedom", (tail, freedom, t) => {
  expect(studentUpperQuantile(tail, freedom)).toBeCloseTo(t, 9);
});

it('measures the distance to the k-th nearest neighbour', () => {
  expect([...kthDistances(V, 1)]).toEqual([1, 1, 1, 1, 2, 2, 18]);
  expect([...kthDistances(V, 2)]).toEqual([2, 1, 1, 2, 6, 8, 20]);
  fc.assert(
    fc.property(sortedValues, fc.integer({ min: 1, max: 4 }), (values, k) => {
      expect(kthDistances(values, k).map(Math.abs)).toEqual(
        values.map((x) => distancesFrom(x, values)[k]),
      );
    }),
  );
});

it('finds by cells the outliers that the definition and the neighbour rule give', () => {
  const outliers = (values, most, distance) => {
    const cells = new Cells(most + 1, Infinity, cellWidthFor(distance));
    for (let at = 0; at < values.length; at += 7) cells.add(values.slice(at, at + 7));
    const kept = cells.sorted();
    const counts = sparseCounts(kept, most, distance);
    return Array.from(kept.filter((_, i) => counts[i] > 0));
  };
  expect([1, 2, 3].map((most) => outliers(V, most, 2))).toEqual([
    [30],
    [10, 12, 30],
    [1, 4, 10, 12, 30],
  ]);
  fc.assert(
    fc.property(
      sortedValues,
      fc.integer({ min: 1, max: 4 }),
      fc.constantFrom(1e-200, 0.1, 0.2, 0.3, 0.5, 2),
      (values, most, distance) => {
        const near = (x) => distancesFrom(x, values).filter((gap) => gap <= distance).length;
        const found = outliers(values, most, distance);
        expect(found).toEqual(Array.from(values.filter((x) => near(x) <= most)));
        const farthest = kthDistances(values, most);
        expect(found).toEqual(Array.from(values.filter((_, i) => farthest[i] > distance)));
      },
    ),
    { numRuns: 300 },
  );
});

it('keeps every distance past the width of cells that had to widen', () => {
  const random = seededRandom('cells');
  const values = new Float64Array(20_000).map(() => normalUpperQuantile(random()));
  const cells = new Cells(4, 1000);
  for (let at = 0; at < values.length; at += 500) cells.add(values.subarray(at, at + 500));
  const large = (sorted) => kthDistances(sorted, 3).filter((distance) => distance >= cells.width);
  expect(cells.sorted().length).toBeLessThanOrEqual(1000);
  expect(large(values.sort()).length).toBeGreaterThan(5);
  expect(large(cells.sorted())).toEqual(large(values));
});

it.each(['both', 'upper'])(
  'simulates a large Tietjen-Moore sample as if whole, for side %s',
  (side) => {
    const random = seededRandom('whole');
    const t = new Float64Array(100).map((_, i) => i);
    const statistics = new Float64Array(4000).map(() => {
      const tails = extendTails(
        NO_TAILS,
        t,
        t.map(() => normalUpperQuantile(random())),
        3,
      );
      return tietjenMoore(tails, 3, side, 0).statistic;
    });
    expect(tietjenMooreCritical(100, 3, 0.05, side, random)).toBeCloseTo(
      quantileSorted(statistics.sort(), 0.05),
      2,
    );
  },
);

it("gives Mahalanobis distances, whatever columns repeat the others'", () => {
  const [a, b] = [Float64Array.of(1, 2, 3, 4, 5), Float64Array.of(2, 1, 4, 3, 5)];
  const columns = [a, a.map(() => 0.1), b, a.map((x, i) => 3 * x - b[i])];
  const moments = coMomentsOf(columns);
  const model = mahalanobis(moments);
  expect(model.dependent).toEqual([1, 3]);
  // Both variances are 2.5, and the correlation is 0.8.
  expect(model.score(standardiser(moments)(columns, 0), 0) ** 2).toBeCloseTo(
    (4 - 3.2 + 1) / 2.5 / 0.36,
    12,
  );
});
