import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { kthDistances, normalUpperQuantile, seededRandom } from '#algorithms';
import { runInMemory } from '../../../../test/support/memory-runs.js';
import { hasReferenceTables, referenceTable } from '../../../../test/support/reference.js';
import { farthestInBands } from './farthest.js';

const series = (v: number[], metric = 'm', offset = 0) => ({
  metric,
  v,
  t: v.map((_, i) => 1000 * i + offset),
});
const rank = (request: object, ...stored) => runInMemory({ kind: 'rank', ...request }, stored);
const noise = (count: number, seed: string) => {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => normalUpperQuantile(random()));
};
const values = ({ rows }) => rows.map(({ v }) => v);
const near = (value: number, digits = 5) => expect.closeTo(value, digits);

describe('two outliers that mask each other, with figures from scipy', () => {
  const ph = series([7.1, 7.4, 6.9, 7, 7.3, 7.2, 6.8, 7.5, 7.1, 7, 7.2, 6.7, 7.3, 9, 9.1]);

  it('pass Grubbs, unless it looks to their side alone', async () => {
    expect(values(await rank({ method: 'grubbs' }, ph))).toEqual([]);
    expect(values(await rank({ method: 'grubbs', side: 'lower' }, ph))).toEqual([]);
    const run = await rank({ method: 'grubbs', side: 'upper' }, ph);
    expect(values(run)).toEqual([9.1]);
    expect(run.summary.results).toMatchObject([
      { statistic: near(2.416238), critical: near(2.409038), outliers: 1 },
    ]);
  });

  it('fail Tietjen-Moore', async () => {
    const run = await rank({ method: 'tietjen-moore' }, ph);
    expect(values(run)).toEqual([9.1, 9]);
    expect(run.summary.results[0].statistic).toBeCloseTo(0.091886, 6);
  });

  it('fail generalized ESD at its second step', async () => {
    const run = await rank({ method: 'esd', k: 3 }, ph);
    expect(values(run)).toEqual([9.1, 9]);
    expect(run.summary.results[0].steps).toMatchObject([
      { removed: 9.1, statistic: near(2.416238), critical: near(2.548308) },
      { removed: 9, statistic: near(3.172755), critical: near(2.507321) },
      { removed: 6.7, statistic: near(1.775349), critical: near(2.462033) },
    ]);
  });
});

describe.skipIf(!hasReferenceTables)("the NIST/SEMATECH e-Handbook's example", () => {
  async function tested(name: string, request: object) {
    const example = JSON.parse(referenceTable('outlier-tests.json'))[name];
    const run = await rank(request, series(example.values));
    expect(values(run)).toEqual(example.outliers);
    return [run.summary.results[0], example];
  }

  it.each([
    ['both', 2.126645],
    ['upper', 2.031652],
  ])('of Grubbs, for side %s', async (side, critical) => {
    const [result] = await tested('grubbs', { method: 'grubbs', side });
    expect(result).toMatchObject({ statistic: near(2.468765), critical: near(critical) });
  });

  it('of Tietjen-Moore', async () => {
    const [result] = await tested('tietjenMoore', { method: 'tietjen-moore', k: 2 });
    expect(result.statistic).toBeCloseTo(0.2919994, 6);
    expect(Math.abs(result.critical - 0.3147)).toBeLessThan(0.01);
  });

  it('of generalized ESD', async () => {
    const [result, { steps }] = await tested('generalizedEsd', { method: 'esd' });
    expect(result.steps).toMatchObject(
      steps.map(({ removed, R, critical }) => ({
        removed,
        statistic: near(R),
        critical: near(critical),
      })),
    );
  });
});

it('ranks by neighbours, and by cells', async () => {
  const V = series([1, 2, 3, 4, 10, 12, 30]);
  const { rows } = await rank({ method: 'knn', k: 2, on: 'value' }, V);
  expect(rows.map(({ v, score }) => [v, score].join(':')).join(' ')).toBe(
    '30:20 12:8 10:6 1:2 4:2 2:1 3:1',
  );
  expect(values(await rank({ method: 'knorr-ng', k: 3, distance: 2 }, V))).toEqual([
    30, 10, 12, 1, 4,
  ]);
});

it('ranks by neighbours exactly where many values are spread evenly', async () => {
  const random = seededRandom('even');
  const v = Array.from({ length: 300_000 }, random);
  const { rows } = await rank({ method: 'knn', on: 'value', findings: false }, series(v));
  const distances = kthDistances(Float64Array.from(v).sort(), 5).sort().reverse();
  expect(rows.map(({ score }) => score)).toEqual([...distances.subarray(0, 100)]);
});

it('finds the same farthest values in bands as all at once', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.integer({ min: -40, max: 40 }), { minLength: 5, maxLength: 90, size: 'max' }),
      fc.array(fc.integer({ min: -45, max: 45 })),
      fc.integer({ min: 1, max: 4 }),
      fc.integer({ min: 1, max: 20 }),
      async (v, edges, k, top) => {
        const ranked = (scoreOf) =>
          v
            .map((x, t) => ({ t, score: scoreOf(x) ?? -1 }))
            .sort((a, b) => b.score - a.score)
            .slice(0, top);
        const rising = edges.toSorted((a, b) => a - b);
        const best = await farthestInBands(() => [Float64Array.from(v)], rising, k, top);
        expect(ranked((x) => best.scores[best.values.indexOf(x)])).toEqual(
          ranked((x) => Float64Array.from(v, (other) => Math.abs(x - other)).sort()[k]),
        );
      },
    ),
  ));

it('flags what lies beyond three sigma, and makes no finding of noise', async () => {
  const v = noise(20_000, 'sigma');
  const mean = v.reduce((a, b) => a + b) / v.length;
  const deviation = Math.sqrt(v.reduce((sum, x) => sum + (x - mean) ** 2, 0) / (v.length - 1));
  const run = await rank({ method: 'three-sigma', top: 'all' }, series(v));
  expect(new Set(values(run))).toEqual(
    new Set(v.filter((x) => Math.abs(x - mean) > 3 * deviation)),
  );
  expect(run.summary).toMatchObject({ outliers: run.rows.length, findings: [] });
});

it('makes a finding of each spike beyond three sigma, though they widen the deviation', async () => {
  const v = noise(100, 'masked').map((x, i) => (i % 20 === 3 ? 50 : 10 + x));
  expect((await rank({ method: 'three-sigma' }, series(v))).summary.findings).toHaveLength(5);
});

it('goes on testing after a huge outlier', async () => {
  const v = noise(500, 'huge').with(7, 1e30).with(90, 9);
  expect(values(await rank({ method: 'esd' }, series(v)))).toEqual([1e30, 9]);
});

const METHODS = [
  { method: 'knn', on: 'value' },
  { method: 'knorr-ng', distance: 6 },
  { method: 'three-sigma' },
  { method: 'grubbs' },
  { method: 'tietjen-moore' },
  { method: 'esd', on: 'residual' },
  { method: 'mahalanobis' },
  { method: 'sampling', multivariate: true, samples: 2 },
];

describe.each(METHODS)('$method', (request) => {
  const rounded = noise(270_000, 'long').map((x) => Math.round(100 * x) / 100);
  const stored = [
    series(rounded.with(262_143, 35).with(262_144, 45), 'a'),
    series(rounded.toReversed(), 'b', 100),
  ];

  it('gives the same answer however the readings are packed and sharded', async () => {
    const whole = await runInMemory({ kind: 'rank', ...request, shards: 1 }, stored);
    const split = await runInMemory({ kind: 'rank', ...request, shards: 7 }, stored, 3001);
    expect(values(whole).slice(0, 2)).toContain(45);
    expect(whole.summary.findings[0]).toMatchObject({ metric: 'a', v: 45, to: 262_144_001 });
    expect(split).toEqual({ ...whole, summary: { ...whole.summary, shards: 7 } });
  });

  it.each([[[]], [[3]], [[1, 2]], [Array(50).fill(0.1)], [[1e308, -1e308, 1e308, 0, 1, 2, 3, 4]]])(
    'copes with odd input %#',
    async (v) => {
      const run = await rank(request, series(v, 'a'), series(v, 'b'));
      JSON.stringify(
        run,
        (_, value) => (
          typeof value === 'number' && expect(value).toSatisfy(Number.isFinite),
          value
        ),
      );
      if (v.length === 1) expect(run.summary.results[0].note).toContain('Too few readings');
      if (v.length === 50) expect(run.rows.filter(({ score }) => score > 0)).toEqual([]);
    },
  );
});

describe('a source', () => {
  const [load, jitter, other] = ['load', 'jitter', 'other'].map((seed) => noise(3000, seed));

  it('names the metric that broke with its siblings, though it stayed in range', async () => {
    const at = load.findIndex((x) => x > 1.5);
    const heat = load.map((x, i) => (i === at ? -x : x) + jitter[i] / 20);
    const fan = load.map((x, i) => x + other[i] / 20);
    const { rows, summary } = await rank(
      { method: 'mahalanobis' },
      series(fan, 'fan'),
      series(heat, 'heat', 200),
      series(load, 'load', -100),
      series(
        load.map((x) => 2 * x),
        'twice',
      ),
    );
    expect(rows[0]).toMatchObject({ metric: 'heat', t: 1000 * at, v: heat[at] });
    expect(summary.findings).toMatchObject([{ metric: 'heat', subject: 'source' }]);
    expect(summary.results).toMatchObject([
      { aligned: 3000, note: expect.stringContaining('twice') },
    ]);
  });

  it('skips the times that a series lacks, and stretches a slower one', async () => {
    const without = (column) => column.toSpliced(100, 10);
    const { t, v } = series(jitter);
    const slow = { metric: 'slow', t: t.filter((_, i) => i % 10 === 4), v: other.slice(0, 300) };
    const { summary } = await rank(
      { multivariate: true },
      series(load, 'load'),
      { metric: 'gappy', t: without(t), v: without(v) },
      slow,
    );
    expect(summary.results).toMatchObject([{ series: 3, aligned: 2989, unaligned: 11 }]);
  });

  it('still tells of one frozen series', async () => {
    const stored = [
      series(load, 'load'),
      series(other.slice(0, 2000).fill(0.5, 900, 950), 'other'),
    ];
    const { summary } = await rank({ method: 'mahalanobis' }, ...stored);
    expect(summary.findings).toMatchObject([
      { type: 'frozen', subject: 'series', metric: 'other', from: 900_000, score: 50 },
    ]);
  });
});

it.each([
  [{ method: 'knorr-ng' }, 'is needed'],
  [{ alpha: 0.1 }, 'is not a setting of the method sampling'],
  [{ multivariate: true, samples: 100, sampleSize: 100 }, 'at most 2000'],
])('refuses %j', (request, message) => expect(rank(request, series([1]))).rejects.toThrow(message));
