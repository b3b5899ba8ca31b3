// When a series' readings reach us, as opposed to when they were taken. Loggers upload hourly.
import { DAY, HOUR, MINUTE, type Readings, firstAtOrAfter, sliceReadings } from '#domain';
import { back, keepLast, lowerQuantile } from './profile.js';

/** A logger set to the wrong time zone is at most 14 hours ahead. */
const FAR_FUTURE_MS = 15 * HOUR;
const CLOCK_SLACK_MS = 5 * MINUTE;
const UPLOADS = 5;

export interface Arrivals {
  /** The time of the latest reading evaluated. */
  newest: number;
  /** The same among readings that were not ahead of our clock. */
  newestOnTime: number;
  /** When the latest arrived, on our clock. Undefined until one has. */
  at?: number;
  /** The latest gaps between uploads. */
  gaps: number[];
  /** The stretch of readings that the latest upload held. */
  span: number;
}

export function newArrivals(): Arrivals {
  return { newest: -Infinity, newestOnTime: -Infinity, gaps: [], span: 0 };
}

/** The readings to evaluate: those neither late, nor resent, nor far in the future. */
export function newReadings(arrivals: Arrivals, readings: Readings, nowMs: number): Readings {
  const end = firstAtOrAfter(readings.t, nowMs + FAR_FUTURE_MS);
  // Once a fast clock is put right, its earlier readings must not hide the true ones.
  const isPutRight =
    arrivals.newest > nowMs + CLOCK_SLACK_MS && readings.t[end - 1] <= nowMs + CLOCK_SLACK_MS;
  const after = isPutRight ? Math.max(arrivals.newestOnTime, nowMs - DAY) : arrivals.newest;
  return sliceReadings(readings, firstAtOrAfter(readings.t, after + 1), end);
}

export function noteArrival(
  arrivals: Arrivals,
  times: ArrayLike<number>,
  nowMs: number,
  cadence: number,
): void {
  const [first, last] = [times[0], times[times.length - 1]];
  const gap = nowMs - (arrivals.at ?? nowMs);
  // Requests in quick succession are one upload.
  if (arrivals.at !== undefined && gap <= cadence / 2)
    arrivals.span += Math.max(last - arrivals.newest, 0);
  else {
    if (gap > 0) keepLast(arrivals.gaps, gap, UPLOADS);
    arrivals.span = last - first;
  }
  arrivals.at = nowMs;
  arrivals.newest = last;
  const onTime = firstAtOrAfter(times, nowMs + CLOCK_SLACK_MS + 1);
  if (onTime > 0) arrivals.newestOnTime = times[onTime - 1];
}

/** How long to expect between uploads. Until a gap is seen, the first upload's span stands in. */
export function uploadPeriod({ gaps, span }: Arrivals): number {
  if (gaps.length === 0) return Math.min(span, DAY);
  return gaps.length < 3 ? Math.max(gaps[0], back(gaps)) : lowerQuantile(gaps, 0.5);
}
