// Readings summed up by buckets of time. Blocks store these, and queries make and merge them.
import { firstAtOrAfter } from './readings.js';
import type { Readings } from './series.js';
import { DAY, HOUR, MINUTE, SECOND, type TimeRange } from './time.js';

/** Buckets of `step` milliseconds, one of which starts at `origin`. */
export interface Grid {
  step: number;
  origin: number;
}

export const bucketStart = ({ step, origin }: Grid, t: number) =>
  origin + Math.floor((t - origin) / step) * step;

/** The whole range as one bucket. */
export const oneBucket = ({ from, to }: TimeRange): Grid => ({
  step: Math.max(to - from, 1),
  origin: from,
});

/** The steps that blocks are outlined in. Each divides the next. */
export const GRAINS = [SECOND, 10 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY];

/** A round step that cuts the range into at most `buckets`, which must be 2 or more. */
export function roundStep({ from, to }: TimeRange, buckets: number): number {
  // Alignment can add a bucket.
  const least = Math.max((to - from) / (buckets - 1), 1);
  const grain = GRAINS.findLast((size) => 2 * size <= least) ?? 1;
  return Math.ceil(least / grain) * grain;
}

export const SUMMARY_COLUMNS = ['t', 'count', 'sum', 'min', 'max'] as const;

/** The buckets that hold readings, in time order. */
export type Summaries<Column = Float64Array> = Record<(typeof SUMMARY_COLUMNS)[number], Column>;

/** Takes readings, and summaries that each lie within one bucket, in time order. */
export class Summarizer {
  private readonly all: Summaries<number[]> = { t: [], count: [], sum: [], min: [], max: [] };
  /** Of the last bucket. */
  private end = -Infinity;

  constructor(private readonly grid: Grid) {}

  get length(): number {
    return this.all.t.length;
  }

  addReadings({ t, v }: Readings): void {
    for (let start = 0, stop; start < t.length; start = stop) {
      const bucket = this.bucketAt(t[start]);
      stop = firstAtOrAfter(t, this.end);
      let sum = 0;
      let min = v[start];
      let max = min;
      for (let i = start; i < stop; i++) {
        const value = v[i];
        sum += value;
        if (value < min) min = value;
        if (value > max) max = value;
      }
      this.merge(bucket, stop - start, sum, min, max);
    }
  }

  addSummaries({ t, count, sum, min, max }: Summaries<ArrayLike<number>>): void {
    for (let i = 0; i < t.length; i++)
      this.merge(this.bucketAt(t[i]), count[i], sum[i], min[i], max[i]);
  }

  /** Each bucket has the time of its start. */
  finish(): Summaries {
    const { t, count, sum, min, max } = this.all;
    return {
      t: new Float64Array(t),
      count: new Float64Array(count),
      sum: new Float64Array(sum),
      min: new Float64Array(min),
      max: new Float64Array(max),
    };
  }

  private bucketAt(time: number): number {
    const { t, count, sum, min, max } = this.all;
    if (time >= this.end) {
      const start = bucketStart(this.grid, time);
      this.end = start + this.grid.step;
      t.push(start);
      count.push(0);
      sum.push(0);
      min.push(Infinity);
      max.push(-Infinity);
    }
    return t.length - 1;
  }

  private merge(bucket: number, count: number, sum: number, min: number, max: number): void {
    const { all } = this;
    all.count[bucket] += count;
    all.sum[bucket] += sum;
    if (min < all.min[bucket]) all.min[bucket] = min;
    if (max > all.max[bucket]) all.max[bucket] = max;
  }
}
