import { SETTINGS } from './settings.js';
import { addToSummary, deviationOf, emptySummary, mergeSummaries } from './summary.js';
import type { Summary } from './summary.js';

interface Block {
  startMs: number;
  summary: Summary;
  /** The true extremes, for explanations; the summary holds outliers clipped. */
  low: number;
  high: number;
}

/** The past of one feature, in blocks, so that even an absurd value is wholly forgotten in time. */
export interface History {
  /** Oldest first; the last is still filling. */
  blocks: Block[];
  long: Summary;
  recent: Summary;
  /** Deviation of the calmest full block, which outliers elsewhere cannot inflate. */
  calmestDeviation: number | null;
  /** Rings of the newest values and their times, not yet in any block. */
  delayed: number[];
  delayedMs: number[];
  seen: number;
}

export function createHistory(): History {
  return {
    blocks: [],
    long: emptySummary(),
    recent: emptySummary(),
    calmestDeviation: null,
    delayed: [],
    delayedMs: [],
    seen: 0,
  };
}

/** `floor` is the least distance from the mean that can count as anomalous. */
export function remember(history: History, timeMs: number, value: number, floor: number): void {
  const at = history.seen % SETTINGS.delayReadings;
  const due = history.delayed[at];
  const dueMs = history.delayedMs[at];
  history.delayed[at] = value;
  history.delayedMs[at] = timeMs;
  history.seen += 1;
  if (due === undefined || dueMs === undefined) return;

  let block = history.blocks.at(-1);
  if (!block || isFull(block, dueMs)) block = openBlock(history, dueMs);
  block.low = Math.min(block.low, due);
  block.high = Math.max(block.high, due);

  const learned = clipOutlier(history.long, due, floor);
  addToSummary(block.summary, learned);
  addToSummary(history.long, learned);
  addToSummary(history.recent, learned);
}

function isFull({ summary, startMs }: Block, timeMs: number): boolean {
  return (
    summary.count >= SETTINGS.blockReadings && Math.abs(timeMs - startMs) >= SETTINGS.minBlockMs
  );
}

function clipOutlier(long: Summary, value: number, floor: number): number {
  // Too short or constant a history gives no scale to clip to.
  if (long.count < SETTINGS.warmUpReadings || long.high === long.low) return value;
  const reach = Math.max(long.high - long.mean, long.mean - long.low, floor);
  const limit = SETTINGS.learnFactor * reach;
  return Math.min(Math.max(value, long.mean - limit), long.mean + limit);
}

function openBlock(history: History, startMs: number): Block {
  if (history.blocks.length >= SETTINGS.longBlocks) history.blocks.shift();
  const full = history.blocks.map((block) => block.summary);
  history.long = mergeSummaries(full);
  history.recent = mergeSummaries(full.slice(1 - SETTINGS.recentBlocks));
  if (full.length > 0) history.calmestDeviation = Math.min(...full.map(deviationOf));

  const block = { startMs, summary: emptySummary(), low: Infinity, high: -Infinity };
  history.blocks.push(block);
  return block;
}

/**
 * A time since which nothing has been further out than `value`, or null if something just was.
 * Rounded to a block so that it understates the span and never overstates it.
 */
export function unbeatenSinceMs(history: History, value: number, isHigh: boolean): number | null {
  if (history.delayed.some((other) => (isHigh ? other > value : other < value))) return null;
  const beaten = history.blocks.findLastIndex((block) =>
    isHigh ? block.high > value : block.low < value,
  );
  return history.blocks[beaten + 1]?.startMs ?? null;
}
