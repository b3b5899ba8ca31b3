// When a series' readings reach us, as opposed to when they were taken. Loggers upload hourly.
import { DAY, HOUR, MINUTE, SECOND } from '#domain';
import { back, lowerQuantile } from './profile.js';

/** A logger set to the wrong time zone is at most 14 hours ahead. */
const FAR_FUTURE_MS = 15 * HOUR;
const CLOCK_SLACK_MS = 5 * MINUTE;
const LEAP = { aheadMs: 10 * SECOND, cadences: 3 };
/** How many gaps between uploads are remembered. */
export const UPLOADS = 5;

/** How far a series has got. It is numbers alone, so that a lookout can keep it too. */
export interface Progress {
  /** The time of the latest reading evaluated. */
  newest: number;
  /** The same among readings that were not ahead of our clock. */
  newestOnTime: number;
  /** When the latest arrived, on our clock. -Infinity until one has. */
  at: number;
  /** The stretch of readings that the latest upload held. */
  span: number;
  /** The times of readings that leapt ahead of the rest, since the latest that did not. */
  firstLeap: number;
  secondLeap: number;
}

export interface Arrivals extends Progress {
  /** The latest gaps between uploads. */
  gaps: number[];
}

export const NO_PROGRESS: Readonly<Progress> = {
  newest: -Infinity,
  newestOnTime: -Infinity,
  at: -Infinity,
  span: 0,
  firstLeap: -Infinity,
  secondLeap: -Infinity,
};

export const newArrivals = (): Arrivals => ({ ...NO_PROGRESS, gaps: [] });

export const hasArrived = ({ at }: Progress) => at > -Infinity;

/** The readings of one series that arrived together at `nowMs`: those from `start` up to `end`. */
export interface Arrival {
  t: Float64Array;
  start: number;
  end: number;
  nowMs: number;
}

/** Where the arrival's readings from `time` on begin. Few are ever that late, so it looks from the end. */
function indexFrom({ t, start, end }: Arrival, time: number): number {
  while (end > start && t[end - 1] >= time) end--;
  return end;
}

/**
 * Where the readings leap ahead of both our clock and their own pace, or else their end. A stray one
 * would hide the true ones that follow, so it takes three to show that the logger's clock has changed.
 */
function beforeLeap(progress: Progress, arrival: Arrival, cadence: number): number {
  const { newest, at } = progress;
  const { t, start, end, nowMs } = arrival;
  if (!hasArrived(progress) || cadence === 0) return end;
  const ahead = nowMs + Math.max(newest - at, 0) + Math.max(LEAP.aheadMs, cadence);
  for (let i = indexFrom(arrival, ahead); i < end; i++) {
    if (t[i] - (i > start ? Math.max(t[i - 1], newest) : newest) <= LEAP.cadences * cadence)
      continue;
    for (let leap = i; leap < end; leap++) {
      if (t[leap] === progress.firstLeap || t[leap] === progress.secondLeap) continue;
      if (progress.secondLeap > -Infinity) return end;
      progress.secondLeap = progress.firstLeap;
      progress.firstLeap = t[leap];
    }
    return i;
  }
  return end;
}

/** Narrows an arrival to the readings to evaluate: those neither late, nor resent, nor from the future. */
export function keepNew(progress: Progress, arrival: Arrival, cadence: number): void {
  const { t, nowMs } = arrival;
  arrival.end = indexFrom(arrival, nowMs + FAR_FUTURE_MS);
  const end = (arrival.end = beforeLeap(progress, arrival, cadence));
  if (arrival.start === end) return;
  // Once a fast clock is put right, its earlier readings must not hide the true ones.
  const isPutRight =
    progress.newest > nowMs + CLOCK_SLACK_MS && t[end - 1] <= nowMs + CLOCK_SLACK_MS;
  const after = isPutRight ? Math.max(progress.newestOnTime, nowMs - DAY) : progress.newest;
  while (arrival.start < end && t[arrival.start] <= after) arrival.start++;
}

/** Notes new readings. Returns the gap since the last upload if they begin another, or else 0. */
export function noteArrival(progress: Progress, arrival: Arrival, cadence: number): number {
  const { t, start, end, nowMs } = arrival;
  const last = t[end - 1];
  const gap = nowMs - progress.at;
  // Requests in quick succession are one upload.
  const isSameUpload = gap <= cadence / 2;
  if (isSameUpload) progress.span += Math.max(last - progress.newest, 0);
  else progress.span = last - t[start];
  progress.at = nowMs;
  progress.newest = last;
  progress.firstLeap = progress.secondLeap = -Infinity;
  const onTime = indexFrom(arrival, nowMs + CLOCK_SLACK_MS + 1);
  if (onTime > start) progress.newestOnTime = t[onTime - 1];
  return isSameUpload || gap === Infinity ? 0 : gap;
}

/** How long to expect between uploads. Until a gap is seen, the first upload's span stands in. */
export function uploadPeriod({ gaps, span }: Pick<Arrivals, 'gaps' | 'span'>): number {
  if (gaps.length === 0) return Math.min(span, DAY);
  return gaps.length < 3 ? Math.max(gaps[0], back(gaps)) : lowerQuantile(gaps, 0.5);
}
