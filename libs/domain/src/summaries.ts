// Readings summed up by buckets of time. Blocks store these, and queries make and merge them.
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
export type Summaries = Record<(typeof SUMMARY_COLUMNS)[number], Float64Array>;

export const makeSummaries = (column: (name: keyof Summaries) => Float64Array): Summaries => ({
  t: column('t'),
  count: column('count'),
  sum: column('sum'),
  min: column('min'),
  max: column('max'),
});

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
  length = 0;
  private all = makeSummaries(() => new Float64Array(256));
  /** Of the last bucket. */
  private end = -Infinity;

  constructor(readonly grid: SummaryGrid) {}

  addReadings({ t, v }: Readings, length = t.length): void {
    this.addSummaries({ t, count: undefined, sum: v, min: v, max: v }, 0, length);
  }

  /** Takes those from `start` up to `length`. With no counts, each stands for one reading. */
  addSummaries(
    { t, count, sum, min, max }: Omit<Summaries, 'count'> & Partial<Summaries>,
    start = 0,
    length = t.length,
  ): void {
    for (let stop = start; start < length; start = stop) {
      if (t[start] >= this.end) this.open(t[start]);
      const { all, end } = this;
      const bucket = this.length - 1;
      let added = 0;
      do added += sum[stop++];
      while (stop < length && t[stop] < end);
      all.sum[bucket] += added;
      all.count[bucket] += count ? total(count, start, stop) : stop - start;
      if (!this.grid.extremes) continue;
      let least = all.min[bucket];
      let most = all.max[bucket];
      for (let i = start; i < stop; i++) {
        least = Math.min(least, min[i]);
        most = Math.max(most, max[i]);
      }
      all.min[bucket] = least;
      all.max[bucket] = most;
    }
  }

  /** Gives each bucket, timed by its start, and starts afresh. They hold until more is added. */
  finish(): Summaries {
    const { all, length } = this;
    this.length = 0;
    this.end = -Infinity;
    return makeSummaries((name) => all[name].subarray(0, length));
  }

  private open(time: number): void {
    const bucket = this.length++;
    if (bucket === this.all.t.length) this.grow();
    const { t, count, sum, min, max } = this.all;
    t[bucket] = bucketStart(this.grid, time);
    count[bucket] = sum[bucket] = 0;
    min[bucket] = Infinity;
    max[bucket] = -Infinity;
    this.end = t[bucket] + this.grid.step;
  }

  private grow(): void {
    const { all } = this;
    this.all = makeSummaries((name) => {
      const larger = new Float64Array(2 * all.t.length);
      larger.set(all[name]);
      return larger;
    });
  }
}
