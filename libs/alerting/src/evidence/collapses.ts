// A sensor that has lately spiked and fallen straight back is likely to do so again.
import { DAY, MINUTE } from '#domain';
import { type Member, type Threshold, profileOf, sideOf } from '../member.js';
import { back, keepLast } from '../profile.js';
import type { Sign } from '../rule/settings.js';
import { siblingMoved, witnessesOf } from './siblings.js';

export const COLLAPSE_DAYS = 14;
/** A collapse starts from this share of the way to the limit, */
const TALL = 0.5;
/** and from this many usual changes, so that noise is none, */
const NOISE = 2;
/** and loses this share of its height in one step. */
const FALL = 0.85;
/** A short peak is not held against the sensor if a sibling moved this many times enough to confirm. */
const EXCUSE = 3;
const APART_MS = 30 * MINUTE;
const SAME_TIME_MS = 45 * MINUTE;
const KEPT = 64;

export function learnCollapse(member: Member, sign: Sign, { limit, floor }: Threshold): void {
  const side = sideOf(member, sign);
  const { collapses } = side;
  const { times, values, usual } = profileOf(member);
  const t = back(times);
  const x = sign * back(values);
  const peakAt = back(times, 1);
  const peak = sign * back(values, 1);
  const tall = Math.max(TALL * (limit - floor), NOISE * usual);
  const collapsed = peak - floor > tall && peak - x > FALL * (peak - floor);
  if (collapsed && !side.wasBacked && !(peakAt - back(collapses) < APART_MS))
    keepLast(collapses, peakAt, KEPT);
  while (collapses.length > 0 && t - collapses[0] > (COLLAPSE_DAYS + 0.5) * DAY) collapses.shift();
  side.wasBacked =
    x - floor > tall && siblingMoved(member, witnessesOf(member, sign), t, t, EXCUSE) !== undefined;
}

/** On how many earlier days a collapse came at about this time of day, as wipers and sunlight cause. */
export function habitDays(collapses: number[], t: number): number {
  const days = new Set<number>();
  for (const at of collapses) {
    const ago = Math.round((t - at) / DAY);
    if (ago > 0 && Math.abs(t - at - ago * DAY) <= SAME_TIME_MS) days.add(ago);
  }
  return days.size;
}
