import { difference, median } from './statistics.js';

/** A residual looks at this many readings on each side. */
export const RESIDUAL_REACH = 2;

const { min, max } = Math;

function medianOfFive(a: number, b: number, c: number, d: number, e: number): number {
  // The least and the greatest of the first four cannot be the median.
  const low = max(min(a, b), min(c, d));
  const high = min(max(a, b), max(c, d));
  return max(min(low, high), min(max(low, high), e));
}

/** A value's distance from the median of the five centred on it, or of fewer at either end. */
export function residualAt(values: Float64Array, i: number): number {
  const whole = i >= RESIDUAL_REACH && i + RESIDUAL_REACH < values.length;
  const centre = whole
    ? medianOfFive(values[i - 2], values[i - 1], values[i + 1], values[i + 2], values[i])
    : median(values.subarray(max(i - RESIDUAL_REACH, 0), i + RESIDUAL_REACH + 1));
  return difference(values[i], centre);
}

/** The residuals from `start` up to `end`, in `room` if that is given. */
export function residuals(
  values: Float64Array,
  start: number,
  end: number,
  room?: Float64Array,
): Float64Array {
  const result = room?.subarray(0, end - start) ?? new Float64Array(end - start);
  const first = min(max(start, RESIDUAL_REACH), end);
  const last = max(min(end, values.length - RESIDUAL_REACH), first);
  for (let i = start; i < first; i++) result[i - start] = residualAt(values, i);
  innerResiduals(values, first, last, result.subarray(first - start));
  for (let i = last; i < end; i++) result[i - start] = residualAt(values, i);
  return result;
}

/** Apart from the ends, whose calls would make this loop half as fast. */
function innerResiduals(v: Float64Array, start: number, end: number, out: Float64Array): void {
  for (let i = start; i < end; i++)
    out[i - start] = difference(v[i], medianOfFive(v[i - 2], v[i - 1], v[i + 1], v[i + 2], v[i]));
}
