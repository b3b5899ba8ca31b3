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
const JUMP = { share: 0.4, timesNext: 2 };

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

/** The point at which the series lately jumped towards the limit, if one step is much of its move. */
export function lastJump(
  { v }: Outline,
  { sign }: Danger,
): { at: number; size: number } | undefined {
  const recent = v.slice(-RECENT_POINTS - 1).map((value) => sign * value);
  const steps = recent.slice(1).map((x, i) => x - recent[i]);
  // A jump inside a bucket shows as two steps.
  const pairs = steps.map((step, i) => step + Math.max(steps[i - 1] ?? 0, 0));
  const at = pairs.indexOf(Math.max(...pairs));
  const others = steps
    .filter((_, i) => i !== at && i !== at - 1)
    .map(Math.abs)
    .sort((a, b) => b - a);
  const isJump =
    pairs[at] > JUMP.share * (back(recent) - Math.min(...recent)) &&
    pairs[at] > 2 * JUMP.timesNext * others[1];
  return isJump ? { at: v.length - steps.length + at, size: sign * pairs[at] } : undefined;
}

/** Undefined when the forecast stays short of the limit for `aheadMs`. */
export function crossingTime(
  outline: Outline,
  danger: Danger,
  aheadMs: number,
): number | undefined {
  const { sign, limit } = danger;
  const history = { t: Float64Array.from(outline.t), v: Float64Array.from(outline.v) };
  // A jump is a new level at most, and no trend: the past is moved up to meet it.
  const jump = lastJump(outline, danger);
  if (jump) {
    for (let i = 0; i < jump.at; i++) history.v[i] += jump.size;
    history.v[jump.at - 1] = history.v[jump.at];
  }
  const ahead = forecast(history, { ms: aheadMs });
  const at = ahead?.v.findIndex((value) => sign * value >= limit) ?? -1;
  if (!ahead || at < 0) return undefined;
  const [t0, x0] = [
    ahead.t[at - 1] ?? back(outline.t),
    sign * (ahead.v[at - 1] ?? back(outline.v)),
  ];
  const share = (limit - x0) / (sign * ahead.v[at] - x0);
  return Math.round(t0 + share * (ahead.t[at] - t0));
}
