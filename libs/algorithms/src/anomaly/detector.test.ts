import { deserialize, serialize } from 'node:v8';
import { describe, expect, it } from 'vitest';
import { ANOMALY_THRESHOLD, createDetector, explainLast, scoreNext } from './index.js';

const STEP_MS = 300_000;
const DAY = 288;

/** Seeded Gaussian noise: Park-Miller through Box-Muller. */
function noise(length: number, seed = 12_345): number[] {
  let last = seed;
  const uniform = () => (last = (last * 48_271) % 2_147_483_647) / 2_147_483_647;
  return Array.from(
    { length },
    () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()),
  );
}

const cycle = (days: number) =>
  noise(days * DAY).map((v, i) => v + 50 * Math.sin((2 * Math.PI * i) / DAY));

const spiked = (values: number[], spikes: Record<number, number>) =>
  values.map((v, i) => v + (spikes[i] ?? 0));

function replay(values: number[], timeOf = (i: number) => i * STEP_MS) {
  const state = createDetector();
  const scores = values.map((v, i) => scoreNext(state, timeOf(i), v));
  const alarms = scores.flatMap((score, i) => (score >= ANOMALY_THRESHOLD ? [i] : []));
  return { state, scores, alarms };
}

describe('ordinary series', () => {
  it('scores a constant 0', () => {
    expect(new Set(replay(Array<number>(5000).fill(0.1)).scores)).toEqual(new Set([0]));
  });

  it('is silent on noise', () => {
    expect(replay(noise(10_000)).alarms).toEqual([]);
  });

  it('is silent on a counter after its first week', () => {
    const { alarms } = replay(Array.from({ length: 10_000 }, (_, i) => i * 0.1));
    expect(alarms.filter((i) => i >= 7 * DAY)).toEqual([]);
  });

  it('is silent on a daily cycle once it has seen a day', () => {
    expect(replay(cycle(30)).alarms.filter((i) => i >= DAY)).toEqual([]);
  });

  it('does not take the change across a gap for a step', () => {
    const kept = (i: number) => (i < 10 * DAY ? i : i + DAY / 4);
    const all = cycle(12);
    const values = Array.from({ length: 11 * DAY }, (_, i) => all[kept(i)] ?? NaN);
    expect(replay(values, (i) => kept(i) * STEP_MS).alarms.filter((i) => i >= DAY)).toEqual([]);
  });
});

describe('anomalies', () => {
  it.each<[string, Record<number, number>, number[]]>([
    ['a spike', { 100: 10 }, [100]],
    ['a dip', { 100: -10 }, [100]],
    ['a burst once', { 300: 30, 302: 30, 305: 32 }, [300]],
    ['a larger spike just after a smaller', { 300: 10, 305: 25 }, [300, 305]],
    ['the same spike later', { 150: 20, 300: 20 }, [150, 300]],
    ['a spike after a logger sentinel', { 150: -9999, 300: 20 }, [150, 300]],
    ['a gross spike during warm-up', { 40: 100 }, [40]],
    ['no modest spike during warm-up', { 40: 8 }, []],
    ['a spike after a sentinel in the first readings', { 3: -9999, 200: 20 }, [200]],
  ])('reports %s', (_, spikes, alarms) => {
    expect(replay(spiked(noise(500), spikes)).alarms).toEqual(alarms);
  });

  it('reports a large level shift at once', () => {
    expect(replay(noise(500).map((v, i) => (i < 100 ? v : v + 10))).alarms).toEqual([100]);
  });

  it('reports a shift smaller than the noise peaks', () => {
    const { alarms } = replay(noise(1040).map((v, i) => (i < 1000 ? v : v + 1.5)));
    expect(alarms).toHaveLength(1);
    expect(alarms[0]).toBeGreaterThanOrEqual(1000);
  });

  it('reports the first change of a constant', () => {
    expect(replay([...Array<number>(100).fill(3), 4]).alarms).toEqual([100]);
  });

  it('reports a small change of a constant after a glitch', () => {
    const values = spiked(Array<number>(400).fill(3), { 100: -9999, 300: 1 });
    expect(replay(values).alarms).toEqual([100, 300]);
  });

  it('learns that a constant has begun to move', () => {
    expect(replay(noise(2000).map((v, i) => (i < 500 ? 0 : v))).state.novelty).toBeLessThan(1);
  });

  it('reports a small shift inside alternating jitter', () => {
    const values = noise(1040).map((v, i) => v + (i % 2) * 20 + (i < 1000 ? 0 : 3));
    expect(replay(values).alarms).toEqual([expect.toSatisfy((i: number) => i >= 1000)]);
  });

  it('reports a quick shift inside the range of a slow drift', () => {
    const values = noise(2020).map((v, i) => v - i / 100 + (i < 2000 ? 0 : 3));
    const { state } = replay(values.slice(0, 2000));
    const reasons = values.slice(2000).map((v, i) => {
      scoreNext(state, (2000 + i) * STEP_MS, v);
      return explainLast(state);
    });
    expect(reasons.find(Boolean)).toMatchObject({
      feature: 'level',
      direction: 'high',
      unbeatenSinceMs: null,
    });
  });

  it('reports a value between two modes, and again once it is forgotten', () => {
    const modes = noise(8000).map((v, i) => v + (i % 500 < 250 ? 0 : 100));
    const values = spiked(modes, { 2100: 45, 3100: 45, 7600: 45 });
    expect(replay(values).alarms.filter((i) => i >= 2000)).toEqual([2100, 7600]);
    expect(explainLast(replay(values.slice(0, 2101)).state)).toMatchObject({
      feature: 'value',
      direction: 'high',
      unbeatenSinceMs: null,
    });
  });

  it('reports a spike inside the range of a cycle', () => {
    const { state, alarms } = replay(spiked([...cycle(5), 0], { [5 * DAY]: 20 }));
    expect(alarms.at(-1)).toBe(5 * DAY);
    expect(explainLast(state)).toMatchObject({ feature: 'step', direction: 'high' });
  });

  it('reports a daily peak that does not come', () => {
    const { state } = replay(cycle(10));
    const reasons = noise(DAY / 4).map((v, i) => {
      scoreNext(state, (10 * DAY + i) * STEP_MS, v);
      return explainLast(state);
    });
    expect(reasons.find(Boolean)).toMatchObject({ feature: 'daily', direction: 'low' });
  });
});

describe('explanations', () => {
  it('has none for an ordinary reading', () => {
    expect(explainLast(replay(noise(200)).state)).toBeNull();
  });

  it('gives the numbers and the span of a record', () => {
    expect(explainLast(replay([...noise(1000), 30]).state)).toEqual({
      feature: 'value',
      direction: 'high',
      observed: 30,
      usual: expect.closeTo(0, 0),
      limit: expect.closeTo(5, 0),
      unbeatenSinceMs: 0,
      isRepeat: false,
    });
  });

  it('claims no record across a higher reading', () => {
    const { state } = replay([...spiked(noise(2000), { 300: 500 }), 30]);
    expect(explainLast(state)?.unbeatenSinceMs).toBeGreaterThan(300 * STEP_MS);
  });

  it('marks the rest of an anomaly as a repeat', () => {
    expect(explainLast(replay([...noise(200), 30, 30]).state)?.isRepeat).toBe(true);
  });
});

describe('state', () => {
  const values = spiked(cycle(20), { 2000: 40, 4000: -200 });

  it.each([
    [1e-9, 0],
    [1e12, 0],
    [-3, 1e6],
  ])('scores the same when scaled by %d and shifted by %d', (scale, shift) => {
    const moved = replay(values.map((v) => v * scale + shift)).scores;
    const errors = replay(values).scores.map((score, i) => Math.abs(score - (moved[i] ?? NaN)));
    expect(Math.max(...errors)).toBeLessThan(1e-6);
  });

  it('carries on after serialisation', () => {
    const state = deserialize(serialize(replay(values.slice(0, 3000)).state));
    const rest = values.slice(3000).map((v, i) => scoreNext(state, (3000 + i) * STEP_MS, v));
    expect(rest).toEqual(replay(values).scores.slice(3000));
  });

  it('stays under 16 kB', () => {
    expect(serialize(replay(noise(20_000)).state).length).toBeLessThan(16_000);
  });

  it('stays within 0..1 on extreme values and disordered times', () => {
    const odd = [Number.MAX_VALUE, -Number.MAX_VALUE, Number.MIN_VALUE, 0, NaN, Infinity];
    const mixed = noise(6000).map((v, i) => (i % 37 === 0 ? (odd[(i / 37) % 6] ?? 0) : v));
    const { scores } = replay(mixed, (i) => ((i * 7919) % 1000) * 1e7 - 5e9);
    expect(scores.every((score) => score >= 0 && score <= 1)).toBe(true);
  });
});
