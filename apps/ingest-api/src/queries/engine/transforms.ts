// What is done to one series after downsampling. NaN stands for "no value".
import {
  type Grid,
  type Readings,
  SECOND,
  type TimeRange,
  allocateReadings,
  bucketStart,
  sliceReadings,
} from '#domain';
import { checkSeries } from './reducers.js';

/** Gives every bucket of the range a point. */
export function fillBuckets({ t, v }: Readings, grid: Grid, range: TimeRange, fill: number) {
  const first = bucketStart(grid, range.from);
  const count = Math.ceil((range.to - first) / grid.step);
  checkSeries(count);
  const filled = allocateReadings(count);
  for (let i = 0; i < count; i++) filled.t[i] = first + i * grid.step;
  filled.v.fill(fill);
  for (let i = 0; i < t.length; i++) filled.v[(t[i] - first) / grid.step] = v[i];
  return filled;
}

/** The rate of a step in which the value fell, or undefined to leave the step out. */
export type RateOfFall = (before: number, after: number, seconds: number) => number | undefined;

export const GAUGE: RateOfFall = (before, after, seconds) => (after - before) / seconds;
export const COUNTER: RateOfFall = (_, after, seconds) => after / seconds;

/** The change per second since the last point that had a value. The first point has none. */
export function rates({ t, v }: Readings, ofFall: RateOfFall): Readings {
  const all = allocateReadings(t.length);
  let count = 0;
  for (let i = 1, last = 0; i < t.length; i++) {
    const rateOf = v[i] < v[last] ? ofFall : GAUGE;
    const rate = rateOf(v[last], v[i], (t[i] - t[last]) / SECOND);
    if (!Number.isNaN(v[i])) last = i;
    if (rate === undefined) continue;
    all.t[count] = t[i];
    all.v[count++] = rate;
  }
  return sliceReadings(all, 0, count);
}
