// When a series' readings reach us, as opposed to when they were taken. Loggers upload hourly.
import { DAY, HOUR, MINUTE, SECOND, type Readings, firstAtOrAfter, sliceReadings } from '#domain';
import { back, keepLast, lowerQuantile } from './profile.js';

/** A logger set to the wrong time zone is at most 14 hours ahead. */
const FAR_FUTURE_MS = 15 * HOUR;
const CLOCK_SLACK_MS = 5 * MINUTE;
const UPLOADS = 5;
const LEAP = { aheadMs: 10 * SECOND, cadences: 3, readings: 3 };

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
  /** The times of readings that leapt ahead of the rest, since the latest that did not. */
  leaps: number[];
}

export function newArrivals(): Arrivals {
  return { newest: -Infinity, newestOnTime: -Infinity, gaps: [], span: 0, leaps: [] };
}

/**
 * Where the readings leap ahead of both our clock and their own pace, or else `end`. A stray one would
 * hide the true ones that follow, so it takes several to show that the logger's clock has changed.
 */
function beforeLeap(
  arrivals: Arrivals,
  t: Float64Array,
  end: number,
  nowMs: number,
  cadence: number,
): number {
  const { newest, at, leaps } = arrivals;
  if (at === undefined || cadence === 0) return end;
  const start = firstAtOrAfter(
    t,
    nowMs + Math.max(newest - at, 0) + Math.max(LEAP.aheadMs, cadence),
  );
  for (let i = start; i < end; i++) {
    if (t[i] - Math.max(t[i - 1] ?? newest, newest) <= LEAP.cadences * cadence) continue;
    for (const time of t.subarray(i, Math.min(i + LEAP.readings, end)))
      if (!leaps.includes(time)) leaps.push(time);
    return leaps.length < LEAP.readings ? i : end;
  }
  return end;
}

/** The readings to evaluate: those neither late, nor resent, nor from the future. */
export function newReadings(
  arrivals: Arrivals,
  readings: Readings,
  nowMs: number,
  cadence: number,
): Readings {
  const end = beforeLeap(
    arrivals,
    readings.t,
    firstAtOrAfter(readings.t, nowMs + FAR_FUTURE_MS),
    nowMs,
    cadence,
  );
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
  arrivals.leaps.length = 0;
  const onTime = firstAtOrAfter(times, nowMs + CLOCK_SLACK_MS + 1);
  if (onTime > 0) arrivals.newestOnTime = times[onTime - 1];
}

/** How long to expect between uploads. Until a gap is seen, the first upload's span stands in. */
export function uploadPeriod({ gaps, span }: Arrivals): number {
  if (gaps.length === 0) return Math.min(span, DAY);
  return gaps.length < 3 ? Math.max(gaps[0], back(gaps)) : lowerQuantile(gaps, 0.5);
}
