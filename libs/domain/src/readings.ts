import type { Readings } from './series.js';
import type { TimeRange } from './time.js';

export function allocateReadings(count: number): Readings {
  return { t: new Float64Array(count), v: new Float64Array(count) };
}

export const NO_READINGS = allocateReadings(0);

/** The position of the first of the sorted `times` that is at least `t`. */
export function firstAtOrAfter(times: ArrayLike<number>, t: number): number {
  let low = 0;
  for (let high = times.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (times[middle] < t) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A view, not a copy. */
export function sliceReadings(readings: Readings, start: number, end = Infinity): Readings {
  const { t, v } = readings;
  if (start === 0 && end >= t.length) return readings;
  return { t: t.subarray(start, end), v: v.subarray(start, end) };
}

export function within(readings: Readings, { from, to }: TimeRange): Readings {
  return sliceReadings(readings, firstAtOrAfter(readings.t, from), firstAtOrAfter(readings.t, to));
}

/** Joins parts that follow each other in time. */
export function concatReadings(parts: Readings[]): Readings {
  if (parts.length === 1) return parts[0];
  const all = allocateReadings(parts.reduce((count, { t }) => count + t.length, 0));
  let at = 0;
  for (const { t, v } of parts) {
    all.t.set(t, at);
    all.v.set(v, at);
    at += t.length;
  }
  return all;
}

/** Both in time order; where both have a time, `newer` wins. */
export function mergeReadings(older: Readings, newer: Readings): Readings {
  if (newer.t.length === 0) return older;
  const all = allocateReadings(older.t.length + newer.t.length);
  let count = 0;
  for (let o = 0, n = 0; o < older.t.length || n < newer.t.length; count++) {
    if (n === newer.t.length || older.t[o] < newer.t[n]) {
      all.t[count] = older.t[o];
      all.v[count] = older.v[o++];
    } else {
      if (older.t[o] === newer.t[n]) o++;
      all.t[count] = newer.t[n];
      all.v[count] = newer.v[n++];
    }
  }
  return sliceReadings(all, 0, count);
}

/** The shortest text that reads back as the same value, down to the sign of zero. */
export const formatValue = (value: number) => (Object.is(value, -0) ? '-0' : String(value));
