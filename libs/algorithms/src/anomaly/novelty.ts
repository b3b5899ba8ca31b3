import type { History } from './history.js';
import { SETTINGS } from './settings.js';
import { deviationOf } from './summary.js';
import type { Summary } from './summary.js';

/** Keeps the ratio finite when a series that never moved does. */
const MAX_NOVELTY = 1e6;

/**
 * Distance from the mean as a multiple of what it takes to be anomalous, so 1 is the threshold.
 * `floor` is the least distance that can count. Gives 0 while warming up.
 */
export function noveltyOf(history: History, value: number, floor: number): number {
  if (history.long.count < SETTINGS.warmUpReadings) return 0;
  return Math.max(longNovelty(history, value, floor), recentNovelty(history, value, floor));
}

/** Whichever stretch of history makes `value` look more unusual. */
export function decidingSummary(history: History, value: number, floor: number): Summary {
  const isRecent = recentNovelty(history, value, floor) > longNovelty(history, value, floor);
  return isRecent ? history.recent : history.long;
}

function longNovelty({ long }: History, value: number, floor: number): number {
  const bar = reachTowards(long, value) + SETTINGS.recordMargin * deviationOf(long);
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
