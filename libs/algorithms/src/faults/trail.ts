// One metric's latest readings, with running sums over a few trailing windows.

/** Beyond this, squares and single precision overflow. No real measurement comes near it. */
const LARGEST = 1e30;
const RESUM_EVERY = 4096;
const TIMES_KEPT = 16;
/** A metric counts as missing once it has been silent for this many of its usual intervals. */
const SILENT_INTERVALS = 30;

export interface Trail {
  count: number;
  latest: number;
  lengths: number[];
  /** A ring whose size is a power of two. */
  values: Float64Array;
  times: Float64Array;
  /** For each window: the sum of its values, of their squares, and of their steps' sizes. */
  sums: Float64Array;
}

export const bounded = (value: number) => Math.max(-LARGEST, Math.min(value, LARGEST));

export function createTrail(lengths: number[]): Trail {
  return {
    count: 0,
    latest: NaN,
    lengths,
    values: new Float64Array(2 ** Math.ceil(Math.log2(Math.max(0, ...lengths) + 2))),
    times: new Float64Array(TIMES_KEPT),
    sums: new Float64Array(3 * lengths.length),
  };
}

/** How many readings decide a trail with these windows. */
export const trailReach = (lengths: number[]) => Math.max(TIMES_KEPT, ...lengths) + 1;

/** The value `back` readings ago, or the first. */
export function valueAt({ values, count }: Trail, back: number): number {
  return values[Math.max(count - 1 - back, 0) & (values.length - 1)];
}

export const stepAt = (trail: Trail, back: number) =>
  Math.abs(valueAt(trail, back) - valueAt(trail, back + 1));

function resum(trail: Trail, window: number): void {
  const sums = trail.sums.subarray(3 * window, 3 * window + 3).fill(0);
  for (let back = sizeOf(trail, window) - 1; back >= 0; back--) {
    sums[0] += valueAt(trail, back);
    sums[1] += valueAt(trail, back) ** 2;
    sums[2] += stepAt(trail, back);
  }
}

export function extendTrail(trail: Trail, t: number, reading: number): void {
  const { values, times, lengths, sums } = trail;
  const value = bounded(reading);
  const step = trail.count > 0 ? Math.abs(value - trail.latest) : 0;
  values[trail.count & (values.length - 1)] = trail.latest = value;
  times[trail.count++ & (TIMES_KEPT - 1)] = t;
  for (let window = 0; window < lengths.length; window++) {
    const isFull = trail.count > lengths[window];
    const leaving = isFull ? valueAt(trail, lengths[window]) : 0;
    const leavingStep = isFull ? stepAt(trail, lengths[window]) : 0;
    sums[3 * window] += value - leaving;
    sums[3 * window + 1] += value * value - leaving * leaving;
    sums[3 * window + 2] += step - leavingStep;
    // While a huge value was in the sums, rounding swallowed the others.
    const wasHuge = Math.max(leaving * leaving, leavingStep ** 2) > 1e6 * sums[3 * window + 1];
    if (wasHuge || trail.count % RESUM_EVERY === 0) resum(trail, window);
  }
}

/** False before its first reading, and once it has fallen silent. */
export function isPresent({ count, times }: Trail, t: number): boolean {
  if (count < 2) return count === 1;
  const last = times[(count - 1) & (TIMES_KEPT - 1)];
  if (last === t) return true;
  const kept = Math.min(count, TIMES_KEPT);
  const interval = (last - times[(count - kept) & (TIMES_KEPT - 1)]) / (kept - 1);
  return t - last <= SILENT_INTERVALS * interval;
}

const sizeOf = (trail: Trail, window: number) => Math.min(trail.count, trail.lengths[window]);

export const meanOf = (trail: Trail, window: number) =>
  trail.sums[3 * window] / sizeOf(trail, window);

/** Population standard deviation. */
export function spreadOf(trail: Trail, window: number): number {
  const meanSquare = trail.sums[3 * window + 1] / sizeOf(trail, window);
  return Math.sqrt(Math.max(meanSquare - meanOf(trail, window) ** 2, 0));
}

export const meanStepOf = (trail: Trail, window: number) =>
  Math.max(trail.sums[3 * window + 2], 0) / sizeOf(trail, window);
