import fc from 'fast-check';
import { expect, it } from 'vitest';
import { samplePositions, seededRandom } from './random.js';
import { residuals } from './residuals.js';
import { SampleScorer } from './sampling.js';
import { Sieve } from './sieve.js';
import { median, robustSpread } from './statistics.js';

const finite = fc.oneof(
  fc.integer({ min: -20, max: 20 }),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
);
const sorted = fc.array(finite, { minLength: 1 }).map((values) => Float64Array.from(values).sort());

it('scores by the nearest sampled row other than itself', () => {
  const scorer = new SampleScorer([Float64Array.of(2, 10)]);
  expect([1, 2, 3, 4, 10, 12, 30].map((x) => scorer.score(x, () => x === 2 || x === 10))).toEqual([
    1, 8, 1, 2, 8, 2, 20,
  ]);
  expect(new SampleScorer([Float64Array.of(5, 5, 9)]).score(5, () => true)).toBe(0);
  expect(new SampleScorer([Float64Array.of(5)]).score(5, () => true)).toBe(0);
});

it('never scores a value above the bound of a range that holds it, nor sieves out one that counts', () => {
  const sieve = new Sieve();
  fc.assert(
    fc.property(
      fc.array(sorted, { minLength: 1, maxLength: 3 }),
      sorted,
      finite,
      (draws, values, threshold) => {
        const scorer = new SampleScorer(draws, 0.3);
        const [low, high] = [values[0], values[values.length - 1]];
        for (const x of values)
          expect(scorer.score(x)).toBeLessThanOrEqual(scorer.bound(low, high));
        for (const least of [
          threshold,
          scorer.score(low),
          scorer.score(values[values.length >> 1]),
        ]) {
          const kept = new Set<number>();
          for (let at = 0; (at = sieve.next(scorer, least, values, at)) < values.length; at++)
            kept.add(at);
          expect(values.filter((x, i) => scorer.score(x) >= least && !kept.has(i))).toHaveLength(0);
        }
      },
    ),
    { numRuns: 1000 },
  );
});

it('draws every position equally often, without repeats', () => {
  const counts = Array.from({ length: 10 }, () => 0);
  for (let seed = 0; seed < 10_000; seed++) {
    const positions = samplePositions(10, 3, seededRandom(String(seed)));
    expect(new Set(positions).size).toBe(3);
    for (const position of positions) counts[position]++;
  }
  for (const count of counts) expect(Math.abs(count - 3000)).toBeLessThan(200);
  expect(samplePositions(2, 20, seededRandom('x')).sort((a, b) => a - b)).toEqual([0, 1]);
});

it('takes residuals from a centred median of five', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -9, max: 9 })), (values) => {
      const plain = values.map((v, i) => v - median(values.slice(Math.max(i - 2, 0), i + 3)));
      expect([...residuals(Float64Array.from(values), 0, values.length)]).toEqual(plain);
    }),
  );
});

it('measures spread despite outliers and coarse rounding', () => {
  const noise = Array.from({ length: 200 }, (_, i) => Math.sin(i * i));
  expect(robustSpread([...noise, 1e9, -1e9]) / robustSpread(noise)).toBeCloseTo(1, 1);
  expect(robustSpread([...Array(98).fill(7), 8, 8])).toBeCloseTo(1 / 16);
  expect(robustSpread([...Array(192).fill(0), ...Array(8).fill(0.2)])).toBe(0.2);
  expect([robustSpread([3, 3]), robustSpread([])]).toEqual([0, 0]);
});
