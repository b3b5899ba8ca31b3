import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { seededRandom } from '../random.js';
import { components } from './components.js';
import { forecast } from './forecaster.js';
import { DAY_MS as DAY, HOUR_MS as HOUR, type History, evenTimes, meanOf } from './history.js';

const MINUTE = 60_000;
const wave = (t: number, period: number) => Math.sin((2 * Math.PI * t) / period);
type Truth = (t: number) => number;

/** Readings that end at time 0, with noise spread evenly over plus and minus `noise`. */
function readings(step: number, count: number, truth: Truth, noise: number, seed = ''): History {
  const random = seededRandom(seed);
  const t = evenTimes((1 - count) * step, step, count);
  return { t, v: t.map((time) => truth(time) + noise * (2 * random() - 1)) };
}

function errorOf(history: History, steps: number, truth: Truth): number {
  const { t, v } = forecast(history, { steps })!;
  return meanOf(
    v.map((value, i) => value - truth(t[i])),
    Math.abs,
  );
}

describe('plain cases', () => {
  it.each<[string, number, number, number, Truth, number, number]>([
    ['a disk filling for days to come', 10_000, 2000, 30_000, (t) => 50 + t / HOUR / 3, 0.05, 0.3],
    ['a disk with a daily swing', HOUR, 300, 120, (t) => 50 + t / DAY + wave(t, DAY), 0.2, 0.2],
    [
      'a disk that was cleaned up',
      HOUR,
      300,
      48,
      (t) => 50 + t / HOUR / 5 + (t < -40 * HOUR ? 30 : 0),
      0.1,
      0.3,
    ],
    [
      'a quiet disk that began to fill',
      5 * MINUTE,
      2000,
      288,
      (t) => 50 + Math.max(t / HOUR + 3, 0),
      0.05,
      0.5,
    ],
    ['oxygen with five readings', 15 * MINUTE, 5, 12, (t) => 7 - t / HOUR / 2, 0.03, 0.15],
    [
      'oxygen that falls each night',
      15 * MINUTE,
      200,
      24,
      (t) => 7 - 2.5 * wave(t, DAY),
      0.1,
      0.15,
    ],
    [
      'oxygen that falls as never before',
      15 * MINUTE,
      700,
      16,
      (t) => 9 - wave(t, DAY) - Math.max(t / HOUR + 3, 0) / 2,
      0.05,
      0.3,
    ],
    ['a step to a new level', 5 * MINUTE, 1000, 48, (t) => (t > -HOUR ? 60 : 50), 0.3, 0.3],
    ['noise', MINUTE, 500, 20, () => 5, 1, 0.2],
  ])('follows %s', (_, step, count, steps, truth, noise, allowed) => {
    expect(errorOf(readings(step, count, truth, noise), steps, truth)).toBeLessThan(allowed);
  });
});

it('does not carry a brief dip in a lively series on for a day', () => {
  const truth = (t: number) => 8.4 + wave(t, DAY) / 10 - Math.max(t / HOUR + 1, 0) / 8;
  const { v, models } = forecast(readings(15 * MINUTE, 700, truth, 0.003), { steps: 96 })!;
  expect(models[0].name).toBe('new trend');
  // A straight line would reach 5.3.
  expect(Math.min(...v)).toBeGreaterThan(7.5);
});

it.each([
  ['first', 1, 1],
  ['fifteenth', 15, 1],
  ['last day', 0, 1],
  ['first, each quarter', 1, 3],
])('follows calendar months from readings on the %s', (_, day, months) => {
  const timeOf = (i: number) => Date.UTC(1965, i * months, day);
  const truth = (i: number) => 100 + i + 20 * wave(i * months, 12);
  const steps = evenTimes(0, 1, 96);
  const [t, v] = [steps.map(timeOf), steps.map(truth)];
  const made = forecast({ t: t.subarray(0, 72), v: v.subarray(0, 72) }, { steps: 24 })!;
  expect(made.t).toEqual(t.subarray(72));
  expect([...made.v]).toEqual([...v.subarray(72)].map((value) => expect.closeTo(value, 1)));
  expect(meanOf(components({ t, v })!.remainder, Math.abs)).toBeLessThan(1e-6);
});

describe('seasons', () => {
  it.each([
    ['a day at 10 seconds', 10_000, 30_000, DAY],
    ['a day at 15 minutes', 15 * MINUTE, 1000, DAY],
    ['a day at 7 minutes', 7 * MINUTE, 1000, DAY],
    ['50 minutes at 10 seconds', 10_000, 3000, 50 * MINUTE],
    ['a tide', 15 * MINUTE, 2000, 12.42 * HOUR],
    ['a week of days', DAY, 100, 7 * DAY],
    ['a year of days', DAY, 1200, 365.25 * DAY],
  ])('finds %s', (_, step, count, period) => {
    const history = readings(step, count, (t) => 10 + 3 * wave(t, period), 0.5);
    const { seasonMs, backtest } = forecast(history, { ms: period / 2 })!;
    expect(seasonMs! / period).toBeCloseTo(1, 2);
    expect(backtest.error).toBeLessThan(backtest.naiveError);
  });

  it('finds none in noise or in a random walk', () => {
    for (const seed of 'abcde') {
      const noise = readings(HOUR, 400, () => 0, 1, seed);
      let sum = 0;
      const walk = { t: noise.t, v: noise.v.map((step) => (sum += step)) };
      for (const history of [noise, walk])
        expect(forecast(history, { steps: 24 })!.seasonMs).toBeNull();
    }
  });

  it('keeps a spike that comes every five minutes', () => {
    const truth = (t: number) => ((t - 70_000) % (5 * MINUTE) === 0 ? 90 : 10);
    expect(errorOf(readings(10_000, 1500, truth, 1), 60, truth)).toBeLessThan(0.5);
  });
});

describe('untidy history', () => {
  const truth = (t: number) => 10 + 3 * wave(t, DAY);
  const without = ({ t, v }: History, isDropped: (i: number) => boolean) => ({
    t: t.filter((_, i) => !isDropped(i)),
    v: v.filter((_, i) => !isDropped(i)),
  });

  it.each<[string, (history: History) => History]>([
    [
      'spikes',
      ({ t, v }) => ({
        t,
        v: v.map((value, i) => (seededRandom(String(i))() < 0.02 ? 1000 : value)),
      }),
    ],
    ['a spike at the very end', ({ t, v }) => ({ t, v: v.fill(500, -1) })],
    ['a burst of sentinels', ({ t, v }) => ({ t, v: v.fill(-9999, -20, -12) })],
    [
      'two days far off the scale',
      ({ t, v }) => ({ t, v: v.map((value, i) => (i >= 425 && i < 473 ? 500 + value : value)) }),
    ],
    ['a day and a half at 0', ({ t, v }) => ({ t, v: v.fill(0, -60, -24) })],
    ['a frozen day', ({ t, v }) => ({ t, v: v.fill(v.at(-30)!, -30, -4) })],
    ['a gap of days', (history) => without(history, (i) => i > 420 && i < 495)],
    ['scattered gaps', (history) => without(history, (i) => i ** 2 % 11 === 3)],
    [
      'uneven times',
      ({ t }) => {
        const uneven = t.map((time, i) => time + (i ** 2 % 37) * MINUTE);
        return { t: uneven, v: uneven.map(truth) };
      },
    ],
  ])('copes with %s', (_, spoil) => {
    expect(errorOf(spoil(readings(HOUR, 500, truth, 0.2)), 24, truth)).toBeLessThan(0.15);
  });
});

it.each([
  ['late', (i: number) => i * MINUTE + (i ** 2 % 13) * 150],
  ['missing', (i: number) => (2 * i - (i % 3 === 0 ? 1 : 0)) * MINUTE],
])('steps by the minute though readings are often %s', (_, timeOf) => {
  const t = Float64Array.from({ length: 90 }, (__, i) => timeOf(i));
  expect(forecast({ t, v: t }, { steps: 2 })!.stepMs).toBe(MINUTE);
});

it('holds about nine in ten later values inside its interval', () => {
  let inside = 0;
  for (let seed = 0; seed < 20; seed++) {
    const { t, v } = readings(HOUR, 448, (time) => 10 + 3 * wave(time, DAY), 1, String(seed));
    // Uneven noise, as real errors have tails.
    v.forEach((value, i) => (v[i] += (value - 10 - 3 * wave(t[i], DAY)) ** 3));
    const { lower, upper } = forecast(
      { t: t.subarray(0, 400), v: v.subarray(0, 400) },
      { steps: 48 },
    )!;
    inside += v.subarray(400).filter((value, h) => lower[h] <= value && value <= upper[h]).length;
  }
  expect(inside / (20 * 48)).toBeGreaterThan(0.85);
  expect(inside / (20 * 48)).toBeLessThan(0.95);
});

it('widens its interval for a short history that wanders', () => {
  let inside = 0;
  for (let seed = 0; seed < 200; seed++) {
    const { t, v: steps } = readings(HOUR, 54, () => 0, 1, String(seed));
    let sum = 0;
    const v = steps.map((step) => (sum += step));
    const { lower, upper } = forecast({ t: t.slice(0, 30), v: v.slice(0, 30) }, { steps: 24 })!;
    inside += v.subarray(30).filter((value, h) => lower[h] <= value && value <= upper[h]).length;
  }
  expect(inside / (200 * 24)).toBeGreaterThan(0.85);
  expect(inside / (200 * 24)).toBeLessThan(0.95);
});

it('stops at 0 only for a series that rests there', () => {
  const lowest = (truth: Truth) =>
    Math.min(...forecast(readings(HOUR, 100, truth, 0), { steps: 48 })!.lower);
  expect(lowest((t) => Math.max(wave(t, DAY), 0) * (5 + wave(t, 1.7 * DAY)))).toBe(0);
  expect(lowest((t) => 1 - t / HOUR / 10)).toBeLessThan(-3);
});

it('gives finite, ordered numbers for any readings', () => {
  const value = fc.oneof(
    fc.integer({ min: 0, max: 2 }),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
  );
  const gap = fc.oneof(
    { arbitrary: fc.constant(HOUR), weight: 9 },
    fc.integer({ min: 1, max: 400 * DAY }),
  );
  const pairs = fc.array(fc.tuple(gap, value), { minLength: 3, maxLength: 120, size: 'max' });
  fc.assert(
    fc.property(pairs, fc.integer({ min: 1, max: 60 }), (drawn, steps) => {
      let time = 0;
      const history = {
        t: Float64Array.from(drawn, ([after]) => (time += after)),
        v: Float64Array.from(drawn, ([, v]) => v),
      };
      const { trend, season, remainder, trendStrength, seasonStrength } = components(history)!;
      expect(
        [...trend, ...season, ...remainder, trendStrength, seasonStrength].every(Number.isFinite),
      ).toBe(true);
      const made = forecast(history, { steps });
      if (!made) return;
      const { v, lower, upper, backtest } = made;
      expect(v).toHaveLength(steps);
      expect([...lower, ...upper, ...Object.values(backtest)].every(Number.isFinite)).toBe(true);
      expect(v.every((middle, h) => lower[h] <= middle && middle <= upper[h])).toBe(true);
    }),
  );
});
