import type { History } from './history.js';
import { SETTINGS } from './settings.js';
import { deviationOf } from './summary.js';
import type { Summary } from './summary.js';

/** Keeps the ratio finite when a series that never moved does. */
const MAX_NOVELTY = 1e6;

/**
 * Distance from the mean as a multiple of what it takes to be anomalous, so 1 is the threshold.
 * `floor` is the least distance that can count.
 */
export function noveltyOf(history: History, value: number, floor: number): number {
  const novelty = Math.max(
    longNovelty(history, value, floor),
    recentNovelty(history, value, floor),
  );
  const { count, low, high } = history.long;
  if (count >= SETTINGS.warmUpReadings) return novelty;
  // A coarse sensor often starts with a run of equal readings.
  if (count < SETTINGS.minReadings || low === high) return 0;
  return novelty / SETTINGS.warmUpFactor;
}

/** Whichever stretch of history makes `value` look more unusual. */
export function decidingSummary(history: History, value: number, floor: number): Summary {
  const isRecent = recentNovelty(history, value, floor) > longNovelty(history, value, floor);
  return isRecent ? history.recent : history.long;
}

function longNovelty({ long, isSymmetric }: History, value: number, floor: number): number {
  const reach = isSymmetric
    ? Math.max(long.high - long.mean, long.mean - long.low)
    : reachTowards(long, value);
  const bar = reach + SETTINGS.recordMargin * deviationOf(long);
  return ratio(Math.abs(value - long.mean), Math.max(bar, floor));
}

// Without this, one huge event would hide every smaller one until it left the long history.
function recentNovelty({ recent }: History, value: number, floor: number): number {
  const bar = SETTINGS.recentFactor * Math.max(reachTowards(recent, value), deviationOf(recent));
  return ratio(Math.abs(value - recent.mean), Math.max(bar, floor));
}

/** How far the record on the side of `value` lies from the mean. */
function reachTowards(summary: Summary, value: number): number {
  return value > summary.mean ? summary.high - summary.mean : summary.mean - summary.low;
}

function ratio(distance: number, bar: number): number {
  return distance === 0 ? 0 : Math.min(distance / bar, MAX_NOVELTY);
}
