import { type Moments, NO_MOMENTS, mergeMoments, momentsOf } from './moments.js';

export interface Extreme {
  t: number;
  x: number;
}

/**
 * All that a test for a few outliers needs of a sample: its ends, and the moments of the rest. They
 * are kept apart, as taking a huge outlier back out of a sum would leave only rounding error.
 */
export interface Tails {
  /** Up to `size` of the lowest and as many of the highest, rising. Of equals, the earliest are outermost. */
  ends: Extreme[];
  middle: Moments;
}

export const NO_TAILS: Tails = { ends: [], middle: NO_MOMENTS };

export function mergeTails(a: Tails, b: Tails, size: number): Tails {
  const rising = [...a.ends, ...b.ends].sort((p, q) => p.x - q.x || p.t - q.t);
  const low = rising.splice(0, Math.min(size, rising.length >> 1));
  const high = rising.sort((p, q) => q.x - p.x || p.t - q.t).splice(0, size);
  const inner = momentsOf(rising.map(({ x }) => x));
  return {
    ends: [...low, ...high.reverse()],
    middle: mergeMoments(mergeMoments(a.middle, b.middle), inner),
  };
}

/** Takes in readings that are later than those that it has. */
export function extendTails(tails: Tails, t: Float64Array, xs: Float64Array, size: number): Tails {
  // Growing helpings soon leave few readings that could be at an end.
  for (let at = 0, helping = 4 * size; at < xs.length; at += helping, helping *= 4) {
    const isFull = tails.ends.length === 2 * size;
    const [low, high] = isFull ? [tails.ends[size - 1].x, tails.ends[size].x] : [1, 0];
    const ends: Extreme[] = [];
    const inner = xs.slice(at, at + helping);
    let count = 0;
    for (let i = 0; i < inner.length; i++) {
      if (inner[i] >= low && inner[i] <= high) inner[count++] = inner[i];
      else ends.push({ t: t[at + i], x: inner[i] });
    }
    tails = mergeTails(tails, { ends, middle: momentsOf(inner.subarray(0, count)) }, size);
  }
  return tails;
}

export const momentsOfTails = ({ ends, middle }: Tails) =>
  mergeMoments(middle, momentsOf(ends.map(({ x }) => x)));
