import fc from 'fast-check';
import { expect, it } from 'vitest';
import { seededRandom } from '#algorithms';
import { HOUR } from '#domain';
import { type Stored, runInMemory } from '../../../../test/support/memory-runs.js';
import { hasReferenceTables, referenceTable } from '../../../../test/support/reference.js';

const START = Date.parse('2015-05-01T00:00:00Z');
const series = (metric: string, v: number[], more = {}): Stored => ({
  metric,
  t: v.map((_, i) => START + i * 6 * HOUR),
  v,
  ...more,
});
const ON_SIBLINGS = { kind: 'regress', select: { metric: 'y' }, predictors: {} };
const onSiblings = ([y, ...xs]: number[][], more = {}) =>
  runInMemory({ ...ON_SIBLINGS, ...more }, [
    series('y', y),
    ...xs.map((x, i) => series(`x${i + 1}`, x)),
  ]);
const near = (values: number[], digits = 6) => values.map((value) => expect.closeTo(value, digits));

/** `wanted` holds the coefficients, their standard errors, and the residual sd with R squared. */
async function expectTenDigits(columns: number[][], wanted: number[][]) {
  const { rows, summary } = await onSiblings(columns);
  const [{ residualSd, rSquared }] = summary.fits;
  const got = [
    ...rows.map((row) => row.coefficient),
    ...rows.map((row) => row.standardError),
    residualSd,
    rSquared,
  ];
  const ratios = wanted.flat().map((value, i) => got[i] / value);
  expect(ratios).toEqual(
    near(
      got.map(() => 1),
      10,
    ),
  );
}

it("gives statsmodels' figures to ten digits", () =>
  expectTenDigits(
    [
      [9.1, 8.4, 8.8, 7.2, 7.9, 6.5, 7.0, 6.1],
      [1011, 1013, 1012, 1017, 1014, 1019, 1018, 1022],
      [3, 1, 4, 1, 5, 9, 2, 6],
    ],
    [
      [288.4753499832, -0.2764307313249, -0.01698958449994],
      [20.49558354593, 0.02022377190038, 0.02829483352164],
      [0.1858332326804, 0.9794318103821],
    ],
  ));

it.skipIf(!hasReferenceTables).each([
  [
    'norris.csv',
    [
      [-0.262323073774029, 1.00211681802045],
      [0.232818234301152, 0.000429796848199937],
      [0.884796396144373, 0.999993745883712],
    ],
  ],
  [
    'longley.csv',
    [
      [
        -3482258.63459582, 15.0618722713733, -0.035819179292591, -2.02022980381683,
        -1.03322686717359, -0.0511041056535807, 1829.15146461355,
      ],
      [
        890420.383607373, 84.9149257747669, 0.0334910077722432, 0.488399681651699,
        0.214274163161675, 0.22607320006937, 455.478499142212,
      ],
      [304.854073561965, 0.995479004577296],
    ],
  ],
])("gives NIST's certified figures for %s to ten digits", (file, certified) => {
  const [header, ...rows] = referenceTable(file)
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  return expectTenDigits(
    header.map((_, i) => rows.map((row) => Number(row[i]))),
    certified,
  );
});

it("fits Kaveh's room temperatures to time", async () => {
  const T = [25, 26, 26, 25, 25, 26, 26, 26, 26, 25, 25, 26, 23, 25, 25, 26, 22, 23, 24, 26];
  const { rows, summary } = await runInMemory({ kind: 'regress', per: '6h' }, [series('y', T)]);
  // Kaveh counts from 1, and we from 0.
  expect(rows.map((row) => row.coefficient)).toEqual(near([25.98947368 - 0.08947368, -0.08947368]));
  expect(summary.fits).toMatchObject([
    { origin: START, r: expect.closeTo(-0.44445394, 7), mse: expect.closeTo(1.08131579, 7) },
  ]);
});

it("fits Kaveh's six rows to three predictors", async () => {
  const { rows, summary } = await onSiblings([
    [26, 25, 26, 25, 26, 26],
    [31.18614578, 31.1844635, 31.39333725, 31.4606514, 31.31670761, 31.13899231],
    [100, 99.62, 99.61, 99.91, 99.77, 99.51],
    [5.85, 5.95, 5.38, 5.83, 5.87, 6.4],
  ]);
  expect(rows.map((row) => row.coefficient)).toEqual(
    near([107.160949, -1.913321, -0.182616, -0.583674], 5),
  );
  expect(summary.fits).toMatchObject([{ mse: expect.closeTo(0.191442, 6) }]);
});

it('names collinear and constant columns, and fits the rest', async () => {
  const [a, b] = [
    [0.1, 0.7, 0.2, 0.9, 0.4, 0.3, 0.8],
    [5, 3, 8, 1, 9, 2, 4],
  ];
  const { rows, summary } = await onSiblings([
    a.map((value, i) => 1 + 2 * value - b[i]),
    a,
    a.map(() => 0.3),
    b,
    a.map((value, i) => 0.3 * value + 0.7 * b[i] + 100),
    b.map((value) => 1.8 * value + 32),
  ]);
  expect(rows.map(({ coefficient, note }) => note ?? coefficient)).toEqual([
    ...near([1, 2]),
    'constant',
    ...near([-1]),
    'collinear with x1, x3',
    'collinear with x3',
  ]);
  expect(summary.fits).toMatchObject([{ collinear: ['x2', 'x4', 'x5'] }]);
});

it('gives a constant target a level line and no correlation', async () => {
  const { rows, summary } = await runInMemory({ kind: 'regress' }, [series('y', [0.1, 0.1, 0.1])]);
  expect(rows.map((row) => row.coefficient)).toEqual([0.1, 0]);
  expect(summary.fits).toMatchObject([{ r: null, rSquared: null, mse: 0 }]);
});

it('pairs readings that are a little apart, and leaves out rejected ones', async () => {
  const x = series('x', [1, 4, 2, 900, 5, 3], {
    rejected: [{ from: START + 18 * HOUR, to: START + 19 * HOUR }],
  });
  const stored = [series('y', [2, 8, 4, 6, 10, 6]), { ...x, t: x.t.map((t) => t + 1500) }];
  const { rows, summary } = await runInMemory(ON_SIBLINGS, stored);
  expect(rows.map((row) => row.coefficient)).toEqual(near([0, 2]));
  expect(summary.fits).toMatchObject([{ readings: 5 }]);
  await expect(runInMemory({ ...ON_SIBLINGS, within: '1s' }, stored)).rejects.toThrow(
    /y has too few .* every predictor shares/,
  );
});

it('takes predictors from other sources only when they are given tags', async () => {
  const stored = [
    series('y', [3, 9, 6], { tags: { room: 'hall' } }),
    series('x', [1, 3, 2], { tags: { room: 'yard' } }),
  ];
  await expect(runInMemory(ON_SIBLINGS, stored)).rejects.toThrow('has no sibling');
  const { rows } = await runInMemory(
    { ...ON_SIBLINGS, predictors: { tags: { room: 'yard' } } },
    stored,
  );
  expect(rows[1]).toMatchObject({ term: 'x{room=yard}', coefficient: expect.closeTo(3) });
});

it('says so when values are too large', async () => {
  await expect(
    onSiblings([
      [1e300, -1e300, 1],
      [1, 2, 4],
    ]),
  ).rejects.toThrow('too large');
});

it('gives the very same rows for any shards and blocks', async () => {
  const random = seededRandom('pieces');
  const x = Array.from({ length: 70_000 }, random);
  const stored = [
    series(
      'y',
      x.map((value, i) => 3 * value + i / 4000 + random()),
    ),
    series('x', x),
  ];
  const whole = await runInMemory({ ...ON_SIBLINGS, time: true, shards: 1 }, stored);
  expect(whole.rows.map((row) => row.coefficient)).toEqual([
    ...near([0.5], 1),
    ...near([0.001], 5),
    ...near([3], 1),
  ]);
  expect(whole.summary.fits).toMatchObject([{ readings: 70_000 }]);
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 2, max: 5 }),
      fc.integer({ min: 3000, max: 9000 }),
      async (shards, blockSize) => {
        expect(
          await runInMemory({ ...ON_SIBLINGS, time: true, shards }, stored, blockSize),
        ).toEqual(whole);
      },
    ),
    { numRuns: 3 },
  );
});
