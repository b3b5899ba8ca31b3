import fc from 'fast-check';
import { expect, it } from 'vitest';
import { median, samplePositions, seededRandom } from '#algorithms';
import { keyOf } from '#domain';
import { type Stored, runInMemory } from '../../../../test/support/memory-runs.js';

const seriesOf = (metric: string, v: number[]): Stored => ({
  metric,
  v,
  t: v.map((_, i) => 10 * i - 100),
});

function noisy(count: number, seed: string, scale = 1): number[] {
  const random = seededRandom(seed);
  return Array.from({ length: count }, (_, i) => scale * (10 * Math.sin(i / 300) + random()));
}

/** The definition, with no blocks, shards or bounds. */
function bruteForce(request, stored: Stored[], spreads) {
  const selected = stored
    .map(({ metric, t, v }) => ({
      metric,
      rows: t
        .map((time, i) => ({ t: time, v: v[i] }))
        .filter((row) => row.t >= request.from && row.t < request.to),
    }))
    .filter(({ rows }) => rows.length > 0);
  const scored = selected.flatMap(({ metric, rows }) => {
    const values = rows.map(({ v }) => v);
    const xs = values.map((v, i) =>
      request.on === 'value' ? v : v - median(values.slice(Math.max(i - 2, 0), i + 3)),
    );
    const random = seededRandom(`${request.seed} ${keyOf({ metric, tags: {} })}`);
    const draws = Array.from({ length: request.samples }, () =>
      samplePositions(rows.length, request.sampleSize, random),
    );
    const spread = selected.length > 1 ? spreads.find((one) => one.metric === metric).spread : 1;
    return rows.map((row, i) => {
      const nearest = draws.map((draw) =>
        rows.length === 1
          ? 0
          : Math.min(...draw.filter((j) => j !== i).map((j) => Math.abs(xs[i] - xs[j]))),
      );
      return {
        metric,
        tags: {},
        ...row,
        score: nearest.reduce((a, b) => a + b) / draws.length / spread,
      };
    });
  });
  scored.sort((a, b) => b.score - a.score || a.t - b.t || a.metric.localeCompare(b.metric));
  return request.top === 'all' ? scored : scored.slice(0, request.top);
}

it('equals brute force, however the readings are packed and sharded', async () => {
  const values = fc.oneof(
    fc.array(fc.integer({ min: 0, max: 4 }), { maxLength: 60, size: 'max' }),
    fc.tuple(fc.nat(1500), fc.string()).map(([count, seed]) => noisy(count, seed)),
  );
  const requests = fc.record({
    kind: fc.constant('rank'),
    on: fc.constantFrom('value', 'residual'),
    samples: fc.constantFrom(1, 3),
    sampleSize: fc.constantFrom(2, 20),
    top: fc.constantFrom(1, 7, 100, 'all'),
    seed: fc.integer(),
    from: fc.constantFrom(-1000, -35, 90),
    to: fc.constantFrom(1e6, 4005, 200),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(values, { minLength: 1, maxLength: 3 }),
      requests,
      fc.constantFrom(1, 3, 16),
      fc.constantFrom(1, 7, 300, 8192),
      async (columns, request, shards, blockSize) => {
        const stored = columns.map((v, i) => seriesOf(`m${9 - i}`, v));
        const whole = await runInMemory(request, stored);
        const split = await runInMemory({ ...request, shards }, stored, blockSize);
        expect(split.rows).toEqual(bruteForce(request, stored, whole.summary.spreads));
        expect([split.rows, split.summary.sample]).toEqual([whole.rows, whole.summary.sample]);
      },
    ),
    { numRuns: 150 },
  );
});

it("lists the paper's sample, and skips most blocks", async () => {
  const stored = seriesOf(
    'm',
    noisy(50_000, 'a').map((v, i) => (i % 5000 === 77 ? v + 50 : v)),
  );
  const { summary, rows } = await runInMemory(
    { kind: 'rank', on: 'value', samples: 1, top: 10 },
    [stored],
    100,
  );
  expect(rows.map(({ t }) => stored.t.indexOf(t) % 5000)).toEqual(Array(10).fill(77));
  expect(summary.sample).toHaveLength(20);
  expect(summary.blocksScored).toBeLessThan(30);
});

it("finds in-range spikes by default, on any scale, which the paper's form misses", async () => {
  const spiked = (metric: string, scale: number, at: number) =>
    seriesOf(
      metric,
      noisy(5000, metric, scale).map((v, i) => (i === at ? v - Math.sign(v) * 8 * scale : v)),
    );
  const stored = [spiked('small', 0.001, 500), spiked('large', 1000, 2400)];
  const found = async (request: object) =>
    (await runInMemory({ kind: 'rank', top: 2, ...request }, stored)).rows
      .map(({ metric, t }) => [metric, (t + 100) / 10].join(' '))
      .sort();
  expect(await found({})).toEqual(['large 2400', 'small 500']);
  expect(await found({ on: 'value', samples: 1 })).not.toContain('small 500');
});

it('gives finite scores for constant and extreme series', async () => {
  const stored = [
    seriesOf('flat', Array(50).fill(0)),
    seriesOf('huge', [1e308, -1e308, 1e308, -1e308, 0, 1e308]),
  ];
  for (const on of ['value', 'residual']) {
    const { rows } = await runInMemory({ kind: 'rank', on, top: 'all' }, stored);
    expect(rows.filter(({ score }) => Number.isFinite(score))).toHaveLength(56);
  }
});

it('gives the same top as a full ranking where scores overflow', async () => {
  const stored = [seriesOf('huge', noisy(3000, 'a', 1.5e307))];
  const rowsOf = async (top) =>
    (await runInMemory({ kind: 'rank', on: 'value', sampleSize: 2, top }, stored, 100)).rows;
  expect(await rowsOf(3)).toEqual((await rowsOf('all')).slice(0, 3));
});
