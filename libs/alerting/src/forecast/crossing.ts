// When a series is due to cross a limit. Levels are multiplied by the sign, so every crossing is upwards.
import { forecast, median } from '#algorithms';
import { firstAtOrAfter } from '#domain';
import { back } from '../profile.js';
import type { Sign } from '../rule/settings.js';
import type { Outline } from './outline.js';

export interface Danger {
  sign: Sign;
  /** Multiplied by the sign. */
  limit: number;
  withinMs: number;
}

/** With less to go on, noise would pass for a trend. */
const FEWEST_POINTS = 8;
const LEAST_HISTORY_SHARE = 1 / 4;
/** The limit is out of reach beyond this many times the furthest that the series moves. */
const REACH = 1.5;
const RECENT_POINTS = 12;
const PACE_POINTS = 3;
const WOBBLE = { points: 48, times: 4 };
const JUMP_TIMES = 4;

export function hasHistory({ t }: Outline, { withinMs }: Danger): boolean {
  return t.length >= FEWEST_POINTS && back(t) - t[0] >= LEAST_HISTORY_SHARE * withinMs;
}

/** Whether its recent pace, or any move that it has made in such a time, could take it there. Far cheaper than a forecast. */
export function isInReach({ t, v }: Outline, { sign, limit }: Danger, aheadMs: number): boolean {
  const needed = (limit - sign * back(v)) / REACH;
  const paceFrom = (i: number) => (sign * (back(v) - v[i])) / (back(t) - t[i]);
  const starts = [t.length - 1 - PACE_POINTS, firstAtOrAfter(t, back(t) - aheadMs)];
  if (starts.some((i) => paceFrom(i) * aheadMs >= needed)) return true;
  // Each point of the window that no later one undercuts.
  const lows: number[] = [];
  for (let i = 0, first = 0; i < t.length; i++) {
    while (lows.length > first && sign * v[back(lows)] >= sign * v[i]) lows.pop();
    lows.push(i);
    while (t[lows[first]] < t[i] - aheadMs) first++;
    if (sign * (v[i] - v[lows[first]]) >= needed) return true;
  }
  return false;
}

/** How far the series strays from point to point, for noise rather than trend. */
export function wobble({ v }: Outline): number {
  const recent = v.slice(-WOBBLE.points);
  const bends = recent.slice(2).map((value, i) => Math.abs(value - 2 * recent[i + 1] + recent[i]));
  return bends.length > 0 ? WOBBLE.times * median(bends) : 0;
}

/** The recent points that it jumped to, up or down. A jump inside a bucket shows as two steps, but no more. */
export function recentJumps({ v }: Outline): number[] {
  const first = Math.max(v.length - RECENT_POINTS, 1);
  const steps = v.slice(first).map((value, i) => value - v[first + i - 1]);
  const usual = median(steps.map(Math.abs));
  const sorted = steps.toSorted((a, b) => a - b);
  const isJump = (step: number) =>
    Math.abs(step) > JUMP_TIMES * Math.max(step > 0 ? back(sorted, 2) : -sorted[2], usual);
  return steps.flatMap((step, i) => (isJump(step) ? first + i : []));
}

/** What came before each recent jump is moved to meet it. */
function withoutJumps(outline: Outline): Float64Array {
  const v = Float64Array.from(outline.v);
  for (const at of recentJumps(outline)) {
    const size = outline.v[at] - outline.v[at - 1];
    for (let i = 0; i < at; i++) v[i] += size;
  }
  return v;
}

function firstCrossing(
  { t }: Outline,
  v: Float64Array,
  { sign, limit }: Danger,
  aheadMs: number,
): number | undefined {
  const ahead = forecast({ t: Float64Array.from(t), v }, { ms: aheadMs });
  const at = ahead?.v.findIndex((value) => sign * value >= limit) ?? -1;
  if (!ahead || at < 0) return undefined;
  const [t0, x0] = [ahead.t[at - 1] ?? back(t), sign * (ahead.v[at - 1] ?? v.at(-1))];
  const share = (limit - x0) / (sign * ahead.v[at] - x0) || 0;
  return Math.round(t0 + share * (ahead.t[at] - t0));
}

/**
 * Undefined when the forecast stays short of the limit for `aheadMs`. A recent jump may be a glitch
 * or a habit, such as a nightly clean-up, so the crossing must come both with it and without it.
 */
export function crossingTime(
  outline: Outline,
  danger: Danger,
  aheadMs: number,
): number | undefined {
  const asRead = firstCrossing(outline, Float64Array.from(outline.v), danger, aheadMs);
  if (asRead === undefined || recentJumps(outline).length === 0) return asRead;
  const smoothed = firstCrossing(outline, withoutJumps(outline), danger, aheadMs);
  return smoothed && Math.max(asRead, smoothed);
}
