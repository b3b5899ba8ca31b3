// A sensor that repeats one value, in a series that does not usually do so.
import type { Stretch } from './stretch.js';

const SHORTEST = 12;
/** The series must have been lively for this many readings before. */
const LEAD_IN = 48;
const MOST_REPEATS = 0.5;
const CHANCE = 1e-6;
/** More rests of a like length or value than this share of the time, or one in this many readings, are a habit. */
const HABIT = { share: 0.1, readings: 400 };

/** The runs of `SHORTEST / 3` equal values or more. */
function restsOf(v: Float64Array): Stretch[] {
  const rests: Stretch[] = [];
  for (let start = 0, end = 1; end <= v.length; end++) {
    if (end < v.length && v[end] === v[start]) continue;
    if (end - start >= SHORTEST / 3) rests.push({ start, end });
    start = end;
  }
  return rests;
}

function isHabit(rest: Stretch, rests: Stretch[], v: Float64Array): boolean {
  const length = rest.end - rest.start;
  const others = v.length - length;
  let [count, time] = [0, 0];
  for (const { start, end } of rests) {
    const isAlike = end - start >= length / 3 || v[start] === v[rest.start];
    if (start === rest.start || !isAlike) continue;
    count++;
    time += end - start;
  }
  return count > 1 + others / HABIT.readings || time > HABIT.share * others;
}

function isSurprise({ start, end }: Stretch, v: Float64Array): boolean {
  let [repeats, largestStep] = [1, 0];
  for (let i = start - LEAD_IN + 1; i < start; i++) {
    if (v[i] === v[i - 1]) repeats++;
    largestStep = Math.max(largestStep, Math.abs(v[i] - v[i - 1]));
  }
  const share = repeats / LEAD_IN;
  if (share > MOST_REPEATS || share ** (end - start - 1) > CHANCE) return false;
  // Sunlight at night and an idle processor rest at the end of their range. A failure jumps there.
  const value = v[start];
  const isWithin = v.some((other) => other < value) && v.some((other) => other > value);
  return isWithin || Math.abs(value - v[start - 1]) > 2 * largestStep;
}

/** The frozen stretches that reach the reading at `from`, or lie after it. */
export function frozenStretches(v: Float64Array, from = 0): Stretch[] {
  const rests = restsOf(v);
  return rests.filter(
    (rest) =>
      rest.end > from &&
      rest.end - rest.start >= SHORTEST &&
      rest.start >= LEAD_IN &&
      isSurprise(rest, v) &&
      !isHabit(rest, rests, v),
  );
}
