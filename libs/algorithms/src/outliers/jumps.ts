// Readings that leave their series by a step far beyond its own largest ones.
import { difference, median } from '../statistics.js';
import { NEIGHBOURS, type Stretch } from './stretch.js';

/** Fewer moves than this say too little of how a series moves. */
const FEWEST_MOVES = 6;
/** With this many moves the margin over the habit is doubled, and with fewer it is wider still. */
const SHORT = 30;
/** So many large steps are taken as the series' habit, or one in a hundred if that is more. */
const HABIT = 24;
/** A flat series has no more moves than this, and a level is familiar after more readings. */
const FEW = 10;
const CHANCE = 1e-4;
/** A jump is this many times the habit, and also the next smaller step or else the tail's reach. */
const MARGIN = { habit: 2.5, next: 1.5, reach: 3 };
/** A step over a gap this many times the usual one proves nothing. */
const LONGEST_GAP = 10;
/** A jump and a jump back within this many readings are one excursion. */
const LONGEST_EXCURSION = 500;

export interface Excursion extends Stretch {
  /** The reading that is farthest from `base`, the value that the series left. */
  peak: number;
  base: number;
  /** What the series' other steps stay within. */
  usualStep: number;
}

const habitOf = (steps: number) => Math.min(Math.max(HABIT, Math.floor(steps / 100)), steps >> 2);

/** The largest `count` steps or more, falling. A sample says which few are worth sorting. */
function largestOf(steps: Float64Array, count: number): Float64Array {
  const sample = new Float64Array(steps.length >> 5).map((_, i) => steps[i << 5]).sort();
  const least = sample.at(-(count >> 4) - 1) ?? 0;
  const large = new Float64Array(steps.length);
  let kept = 0;
  for (let i = 0; i < steps.length; i++) if (steps[i] >= least) large[kept++] = steps[i];
  return (kept < count ? steps.slice() : large.subarray(0, kept)).sort().reverse();
}

/** The size from which a step is a jump, and what the series' usual steps stay within. */
function jumpLimit(steps: Float64Array, v: Float64Array): { limit: number; usualStep: number } {
  let moves = 0;
  for (let i = 0; i < steps.length; i++) if (steps[i] > 0) moves++;
  if (steps.length >= 2 * FEW && moves <= Math.min(FEW, steps.length / 4)) {
    // A flat series has only its level to go by. One that rests at 0, like a rain gauge, has nothing.
    const level = Math.abs(median(v));
    return { limit: MARGIN.next * level || Infinity, usualStep: level };
  }
  if (moves < FEWEST_MOVES) return { limit: Infinity, usualStep: 0 };
  // Extend the tail of the steps as an exponential one, from a high rank and a lower one.
  const high = habitOf(moves);
  const low = Math.min(10 * high, (3 * moves) >> 2);
  const falling = largestOf(steps, low + 1);
  const slope = (falling[high] - falling[low]) / Math.log(low / high);
  const reach = Math.max(
    falling[high] + slope * Math.log(high / moves / CHANCE),
    falling[high] * MARGIN.habit * (1 + SHORT / moves),
  );
  // A heavier tail runs on past that with no break, so a jump must stand clear of it or lie far out.
  const isJump = (rank: number) =>
    falling[rank] >= Math.min(MARGIN.next * falling[rank + 1], MARGIN.reach * reach);
  let rank = falling.findIndex((step) => step <= reach);
  while (rank > 0 && !isJump(rank - 1)) rank--;
  return { limit: rank > 0 ? falling[rank - 1] : Infinity, usualStep: falling[rank] };
}

function stepsOf(t: Float64Array, v: Float64Array): Float64Array {
  const steps = new Float64Array(v.length - 1);
  const someGaps = Array.from({ length: 31 }, (_, n) => {
    const at = Math.floor((n * steps.length) / 31);
    return t[at + 1] - t[at];
  });
  const longestGap = LONGEST_GAP * median(someGaps);
  for (let i = 0; i < steps.length; i++)
    if (t[i + 1] - t[i] <= longestGap) steps[i] = Math.abs(difference(v[i + 1], v[i]));
  return steps;
}

/** Spares most series any sorting: with many steps near the largest, none stands clear. */
function isEven(v: Float64Array): boolean {
  let [largest, large] = [0, 0];
  for (let i = 1; i < v.length; i++) {
    const step = Math.abs(v[i] - v[i - 1]);
    if (step > largest) largest = step;
  }
  const habit = habitOf(v.length);
  for (let i = 1; i < v.length && large <= habit; i++)
    if (MARGIN.habit * Math.abs(v[i] - v[i - 1]) >= largest) large++;
  return large > habit;
}

interface Trip extends Omit<Excursion, 'usualStep'> {
  isBack: boolean;
  hasJump: boolean;
}

/** Groups each jump with the large steps around it, and with the one that brings the series back. */
function tripsOf(v: Float64Array, steps: Float64Array, limit: number): Trip[] {
  const trips: Trip[] = [];
  for (let at = 1; at < v.length; at++) {
    if (steps[at - 1] < limit / MARGIN.next) continue;
    const hasJump = steps[at - 1] >= limit;
    const last = trips.at(-1);
    const away = (i: number) => Math.abs(v[i] - last!.base);
    const isBack = last !== undefined && away(at) < away(last.peak) / 2;
    const isAwaited = isBack && last.hasJump && !last.isBack && away(at) < away(at - 1) / 2;
    if (last && at - last.end < (isAwaited ? LONGEST_EXCURSION : NEIGHBOURS)) {
      const isSettled = isBack && last.isBack;
      const end = isSettled ? last.end : isBack ? at : at + 1;
      for (let i = last.end; i < end; i++) if (away(i) > away(last.peak)) last.peak = i;
      Object.assign(last, { end, isBack, hasJump: hasJump || last.hasJump });
    } else if (at === 1 && steps[1] < steps[0] / 2) {
      trips.push({ start: 0, end: 1, peak: 0, base: v[1], isBack: true, hasJump });
    } else {
      trips.push({ start: at, end: at + 1, peak: at, base: v[at - 1], isBack: false, hasJump });
    }
  }
  return trips.filter(({ hasJump }) => hasJump);
}

/** A machine that is switched on and off moves to a level that it often holds, and stays. */
function isSwitch({ start, end, peak, base, isBack }: Trip, v: Float64Array): boolean {
  if (isBack && end - start <= NEIGHBOURS) return false;
  const near = Math.abs(v[peak] - base) / 4;
  const others = isBack ? v.filter((_, i) => i < start || i >= end) : v.subarray(0, start);
  const held = others.filter((value) => Math.abs(value - v[peak]) < near);
  return held.length > Math.max(FEW, others.length / 20);
}

/** The excursions that reach the reading at `from`, or lie after it. One may not have come back. */
export function excursions(t: Float64Array, v: Float64Array, from = 0): Excursion[] {
  if (v.length <= FEWEST_MOVES || isEven(v)) return [];
  const steps = stepsOf(t, v);
  const { limit, usualStep } = jumpLimit(steps, v);
  return tripsOf(v, steps, limit)
    .filter((trip) => trip.end >= from && !isSwitch(trip, v))
    .map(({ start, end, peak, base }) => ({ start, end, peak, base, usualStep }));
}
