// The vectors of Alkasem, Liu, Zuo and Algarash (2017), recomputed.
import { describe, expect, it } from 'vitest';
import { classifyNext, createClassifier, isFault } from './classifier.js';
import { kalmanNext, ratioBin } from './paper.js';
import { statesInBlocks } from './untrained.js';

const TABLE_9 = [
  [30, 30, 30.93],
  [30, 35, 78.12],
  [90, 70, 92.43],
  [31.84, 38.21, 42.19],
  [27.28, 32.74, 36.15],
  [32.1, 38.52, 42.53],
  [27.42, 32.9, 36.33],
  [32.1, 38.52, 42.53],
  [65.54, 78.65, 86.84],
];
const BINS = { method: 'ratio-bins', metrics: ['cpu', 'network', 'memory'], window: 3 };
const BANDS = { ...BINS, method: 'bands' };

function trailing(model, rows) {
  const state = createClassifier(model);
  return rows.map((row, t) => classifyNext(model, state, t, row));
}
const each = (states, key) => states.map((state) => state[key]).join(', ');

describe('ratio bins', () => {
  it("gives the paper's m-events, states and entropies in blocks", () => {
    const states = [...statesInBlocks(BINS, TABLE_9)];
    expect(each(states, 'event')).toBe(
      '1 1 1, 1 1 2, 4 3 3, 2 2 2, 2 2 2, 2 2 2, 1 1 1, 1 1 1, 3 3 3',
    );
    expect(each(states, 'label')).toBe(
      'normal, minor, serious, minor, minor, minor, normal, normal, minor',
    );
    expect([0, 3, 6].map((row) => states[row].entropy.toFixed(6))).toEqual([
      '1.098612',
      '0.000000',
      '0.636514',
    ]);
  });

  it('uses a trailing window on a stream, and names the metric', () => {
    const states = trailing(BINS, TABLE_9).slice(2);
    expect(each(states, 'event')).toBe('4 3 3, 1 2 1, 1 1 1, 2 2 2, 2 2 2, 2 2 2, 3 3 3');
    expect(states[0]).toMatchObject({
      label: 'serious',
      metrics: ['cpu'],
      entropy: expect.closeTo(1.098612, 5),
    });
  });

  it('has its edges where the formula puts them', () => {
    expect([0.39, 0.4, 1.2, 1.99, 2, 3].map((ratio) => ratioBin(ratio, 1))).toEqual([
      0, 1, 3, 4, 5, 5,
    ]);
  });

  it('reads any flat series as minor, which is no fault', () => {
    const [state] = trailing(BINS, [[0, 100, 0.1]]);
    expect(state).toMatchObject({ event: '2 2 2', label: 'minor' });
    expect(isFault(BINS, state.label)).toBe(false);
  });
});

it('filters as a random-walk level', () => {
  let last;
  const levels = [30, 30, 90, 31.84, 27.28].map(
    (z) => (last = kalmanNext({ q: 0.1, r: 1 }, last, z)).level,
  );
  expect(levels).toEqual(
    [30, 30, 53.049853, 46.130773, 40.497295].map((x) => expect.closeTo(x, 5)),
  );
  const filtered = trailing({ ...BANDS, kalman: { q: 0.1, r: 1 } }, TABLE_9.slice(0, 3));
  expect(filtered[2].label).toBe('minor');
});

describe('fixed bands', () => {
  it.each([
    ['normal', '12 15 14, 19 20 14, 19 23 19, 22 11 24, 25.5 0 0'],
    ['minor', '47 32 13, 50 36 14, 30 40 10, 67 26 12, 26 0 0, 74.5 0 0'],
    ['minor', '58.96 70.75 20.12, 55.08 66.1 72.98, 44.86 53.83 59.44, 38.1 45.72 50.48'],
    ['minor', '23.34 28.01 35.02, 32.16 38.59 42.61, 31.84 38.21 42.19, 27.28 32.74 36.15'],
    ['serious', '16 75 15, 26 75 22, 57.22 68.66 99.05, 61.16 73.39 81.04'],
  ])('gives %s to %s', (label, text) => {
    const rows = text.split(', ').map((row) => row.split(' ').map(Number));
    expect(trailing(BANDS, rows).map((state) => state.label)).toEqual(rows.map(() => label));
  });

  it('carries a value forward, until its metric has long been silent', () => {
    const rows = Array.from({ length: 60 }, (_, t) => [t < 5 ? 99 : NaN, 1, 1]);
    const states = trailing(BANDS, rows);
    expect([states[20].label, states[59].label]).toEqual(['serious', 'normal']);
  });
});
