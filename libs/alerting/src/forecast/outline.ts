// A series' past in a few hundred points, which is all that a live forecast looks at.
import { DAY, HOUR, MINUTE, SECOND } from '#domain';
import { keepLast } from '../profile.js';

const POINTS = 720;
const POINTS_PER_HORIZON = 12;
/** Up to this, a long horizon keeps hourly points, which show a daily cycle and a sudden leak. */
const MOST_POINTS_PER_HORIZON = 168;
/** Each divides a day, so that a daily cycle is a whole number of points. */
const BUCKETS_MS = [
  ...[5, 10, 30].map((n) => n * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  DAY,
];

export interface Outline {
  /** The mean time and value of each bucket, oldest first. */
  t: number[];
  v: number[];
  /** The latest two readings, and when the last was taken. */
  before: number;
  last: number;
  lastAt: number;
  /** The bucket being filled: its readings, and their running means. */
  count: number;
  meanT: number;
  meanV: number;
}

export function newOutline(): Outline {
  return { t: [], v: [], before: NaN, last: NaN, lastAt: NaN, count: 0, meanT: 0, meanV: 0 };
}

export function bucketFor(horizonMs: number): number {
  const wanted = Math.min(
    horizonMs / POINTS_PER_HORIZON,
    Math.max(HOUR, horizonMs / MOST_POINTS_PER_HORIZON),
  );
  return BUCKETS_MS.findLast((ms) => ms <= wanted) ?? BUCKETS_MS[0];
}

/** Takes in a reading, and says whether that completed a point. At most one a bucket does. */
export function extend(outline: Outline, t: number, value: number, bucketMs: number): boolean {
  const { before, last, lastAt } = outline;
  outline.before = last;
  outline.last = value;
  outline.lastAt = t;
  // Each reading counts as the median of it and its neighbours, so a lone spike leaves no trace.
  const smoothed = Math.max(Math.min(before, last), Math.min(Math.max(before, last), value));
  if (Number.isNaN(smoothed)) return false;
  const count = ++outline.count;
  outline.meanT += (lastAt - outline.meanT) / count;
  outline.meanV += smoothed / count - outline.meanV / count;
  if (Math.floor(t / bucketMs) === Math.floor(lastAt / bucketMs)) return false;
  keepLast(outline.t, Math.round(outline.meanT), POINTS);
  keepLast(outline.v, outline.meanV, POINTS);
  outline.count = outline.meanT = outline.meanV = 0;
  return true;
}
