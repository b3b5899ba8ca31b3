/** Readings in rising time order, with no time repeated. Gaps and uneven times are fine. */
export interface History {
  t: Float64Array;
  v: Float64Array;
}

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
export const WEEK_MS = 7 * DAY_MS;
export const YEAR_MS = 365.25 * DAY_MS;

const GAPS_FOR_CADENCE = 101;

/** Each value less the one `lag` before it. */
export function changes(values: Float64Array, lag = 1): Float64Array {
  const result = new Float64Array(Math.max(values.length - lag, 0));
  for (let i = 0; i < result.length; i++) result[i] = values[i + lag] - values[i];
  return result;
}

/** 0 when empty. */
export function meanOf(values: Float64Array, term = (value: number) => value): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += term(values[i]);
  return sum / (values.length || 1);
}

/** The usual time between the latest readings, of which there must be two. */
export function cadenceOf(t: Float64Array): number {
  const gaps = changes(t.subarray(-GAPS_FOR_CADENCE - 1)).sort();
  const [low, middle, high] = [0.25, 0.5, 0.75].map(
    (share) => gaps[Math.floor(share * (gaps.length - 1))],
  );
  // Half of the readings may be missing, or each a little late.
  if ([1, 2, 3].includes(middle / low)) return low;
  const rounded = [HOUR_MS, 60_000, 1000].map((unit) => Math.round(middle / unit) * unit);
  return rounded.find((ms) => ms >= low && ms <= high && Math.abs(ms / middle - 1) < 0.1) ?? middle;
}

export function evenTimes(first: number, step: number, count: number): Float64Array {
  const times = new Float64Array(count);
  for (let i = 0; i < count; i++) times[i] = first + i * step;
  return times;
}

/** Values at the rising `times`, on straight lines between the readings and on past either end. */
export function interpolate({ t, v }: History, times: Float64Array): Float64Array {
  const values = new Float64Array(times.length);
  if (t.length === 1) return values.fill(v[0]);
  for (let i = 0, next = 1; i < times.length; i++) {
    while (next < t.length - 1 && t[next] < times[i]) next++;
    const share = (t[next] - times[i]) / (t[next] - t[next - 1]);
    values[i] = v[next] - share * (v[next] - v[next - 1]);
  }
  return values;
}

/** A power of two near the largest value. Dividing by it is exact, and keeps squares in range. */
export function unitOf(values: Float64Array): number {
  let largest = 0;
  for (let i = 0; i < values.length; i++) largest = Math.max(largest, Math.abs(values[i]));
  return largest > 0 ? 2 ** Math.min(Math.floor(Math.log2(largest)), 1023) : 1;
}

/** Undoes a division by `unit`, stopping at the largest double. */
export function inUnit(values: Float64Array, unit: number): Float64Array {
  return values.map((v) => Math.max(-Number.MAX_VALUE, Math.min(v * unit, Number.MAX_VALUE)));
}
