import { SETTINGS } from './settings.js';
import { addToSummary, clipAround, deviationOf, emptySummary, mergeSummaries } from './summary.js';
import type { Summary } from './summary.js';

interface Block {
  startMs: number;
  summary: Summary;
  /** The true extremes, for explanations; the summary holds outliers clipped. */
  low: number;
  high: number;
}

/** The past of one view, in blocks, so that even an absurd value is wholly forgotten in time. */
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
  /** The first values, kept until there are enough to tell a glitch among them. */
  warmUp: number[];
  /** Values since a constant first moved; 0 unless the history is constant. */
  sinceFirstMove: number;
  /** For changes: a fall is no news after as large a rise, which it often just undoes. */
  isSymmetric: boolean;
}

export function createHistory({ isSymmetric = false } = {}): History {
  return {
    blocks: [],
    long: emptySummary(),
    recent: emptySummary(),
    calmestDeviation: null,
    delayed: [],
    delayedMs: [],
    seen: 0,
    warmUp: [],
    sinceFirstMove: 0,
    isSymmetric,
  };
}

/** The value that the next call of `remember` will move into history. */
export function nextDue(history: History): number | undefined {
  return history.delayed[history.seen % SETTINGS.delayReadings];
}

/** `floor` is the least distance from the mean that can count as anomalous. */
export function remember(history: History, timeMs: number, value: number, floor: number): void {
  const at = history.seen % SETTINGS.delayReadings;
  const due = nextDue(history);
  const dueMs = history.delayedMs[at];
  history.delayed[at] = value;
  history.delayedMs[at] = timeMs;
  history.seen += 1;
  if (due === undefined || dueMs === undefined) return;

  let block = history.blocks.at(-1);
  if (!block || isFull(block, dueMs)) block = openBlock(history, dueMs);
  block.low = Math.min(block.low, due);
  block.high = Math.max(block.high, due);

  if (history.long.count < SETTINGS.warmUpReadings) warmUp(history, block, due);
  else learn(history, block, clipOutlier(history, due, floor));
}

function learn(history: History, block: Block, learned: number): void {
  addToSummary(block.summary, learned);
  addToSummary(history.long, learned);
  addToSummary(history.recent, learned);
}

function isFull({ summary, startMs }: Block, timeMs: number): boolean {
  return (
    summary.count >= SETTINGS.blockReadings && Math.abs(timeMs - startMs) >= SETTINGS.minBlockMs
  );
}

/** Learns values as they come, then all over again with the outliers among them clipped. */
function warmUp(history: History, block: Block, value: number): void {
  learn(history, block, value);
  if (history.warmUp.push(value) < SETTINGS.warmUpReadings) return;

  const sorted = history.warmUp.splice(0).toSorted((a, b) => a - b);
  const low = sorted[SETTINGS.warmUpOutliers] ?? value;
  const high = sorted.at(-1 - SETTINGS.warmUpOutliers) ?? value;
  block.summary = emptySummary();
  history.long = emptySummary();
  history.recent = emptySummary();
  for (const early of sorted) {
    learn(history, block, clipAround(early, (low + high) / 2, SETTINGS.learnFactor * (high - low)));
  }
}

function clipOutlier(history: History, value: number, floor: number): number {
  const { low, high, mean } = history.long;
  if (low < high) {
    history.sinceFirstMove = 0;
    const reach = Math.max(high - mean, mean - low, floor);
    return clipAround(value, mean, SETTINGS.learnFactor * reach);
  }
  // A constant gives no scale to clip to, so its first move is learned only if it lasts.
  if (value !== mean || history.sinceFirstMove > 0) history.sinceFirstMove += 1;
  return history.sinceFirstMove > SETTINGS.delayReadings ? value : mean;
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
