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

export function makeSummaries<Column>(
  column: (name: keyof Summaries) => Column,
): Summaries<Column> {
  const [t, count, sum, min, max] = SUMMARY_COLUMNS.map(column);
  return { t, count, sum, min, max };
}

export interface SummaryGrid extends Grid {
  /** Without this, which costs more than the rest, `min` and `max` mean nothing. */
  extremes: boolean;
}

function total(values: Float64Array, start: number, stop: number): number {
  let sum = 0;
  for (let i = start; i < stop; i++) sum += values[i];
  return sum;
}

/** Takes readings, and summaries that each lie within one bucket, in time order. */
export class Summarizer {
  private readonly all = makeSummaries((): number[] => []);
  /** Of the last bucket. */
  private end = -Infinity;

  constructor(private readonly grid: SummaryGrid) {}

  get length(): number {
    return this.all.t.length;
  }

  addReadings({ t, v }: Readings): void {
    this.addSummaries({ t, count: undefined, sum: v, min: v, max: v });
  }

  /** With no counts, each stands for one reading. */
  addSummaries({ t, count, sum, min, max }: Omit<Summaries, 'count'> & Partial<Summaries>): void {
    const { all } = this;
    for (let start = 0, stop; start < t.length; start = stop) {
      const bucket = this.bucketAt(t[start]);
      stop = t[start + 1] < this.end ? firstAtOrAfter(t, this.end) : start + 1;
      all.count[bucket] += count ? total(count, start, stop) : stop - start;
      all.sum[bucket] += total(sum, start, stop);
      if (!this.grid.extremes) continue;
      let [least, most] = [all.min[bucket], all.max[bucket]];
      for (let i = start; i < stop; i++) {
        least = Math.min(least, min[i]);
        most = Math.max(most, max[i]);
      }
      all.min[bucket] = least;
      all.max[bucket] = most;
    }
  }

  /** Each bucket has the time of its start. */
  finish(): Summaries {
    return makeSummaries((name) => new Float64Array(this.all[name]));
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
}
