// How far off a forecast may be, from how far off it was in the backtest.
import { quantileSorted } from '../statistics.js';
import { changes, interpolate, meanOf } from './history.js';
import type { Training } from './models/model.js';

export const COVERAGE = 0.9;
/** The blend's weights were chosen on these same errors, which flatters it. */
const ALLOWANCE = 1.06;
const LEAST_ERRORS_PER_BAND = 12;
/** Trials within fewer steps than this understate how far a series can wander. */
const AMPLE_SPAN = 80;
/** Set so that short random walks stay inside the interval nine times in ten. */
const DOUBT = 0.06;

/** The sizes of the known errors from step `start` up to `end`, in rising order. */
export function errorSizes(trials: Float64Array[], start = 0, end = Infinity): Float64Array {
  const sizes: number[] = [];
  for (const errors of trials)
    for (const error of errors.subarray(start, end))
      if (!Number.isNaN(error)) sizes.push(Math.abs(error));
  return Float64Array.from(sizes);
}

/** The mean error over bands of steps that double in width. It is never taken to fall. */
function growthOf(trials: Float64Array[], horizon: number): Float64Array {
  const bands: { middle: number; size: number }[] = [];
  const longest = trials[0].length;
  for (let start = 0; start < longest; start = 2 * start + 1) {
    const end = Math.min(2 * start + 1, longest);
    const sizes = errorSizes(trials, start, end);
    if (start > 0 && sizes.length < LEAST_ERRORS_PER_BAND) break;
    bands.push({
      middle: (start + end + 1) / 2,
      size: Math.max(meanOf(sizes), bands.at(-1)?.size ?? 0),
    });
  }
  const [first, last] = [bands[0], bands.at(-1)!];
  const steps = Float64Array.from({ length: horizon }, (_, h) => h + 1);
  const tried = interpolate(
    {
      t: Float64Array.from(bands, ({ middle }) => middle),
      v: Float64Array.from(bands, ({ size }) => size),
    },
    steps,
  );
  // Past what was tried, errors grow at least as a random walk's do, and at most as a wrong slope's.
  const seen = Math.log(last.size / first.size) / Math.log(last.middle / first.middle);
  const power = Number.isFinite(seen) ? Math.min(Math.max(seen, 0.5), 1) : 1;
  return steps.map((step, h) =>
    step <= last.middle
      ? tried[h]
      : last.size * (step / last.middle) ** (step <= longest ? Math.min(seen || 0, power) : power),
  );
}

/** From 0 for noise about a line, to 1 for a random walk, whose changes double over four steps. */
function wanderOf(y: Float64Array): number {
  const [near, far] = [1, 4].map((lag) => {
    const moves = changes(y, lag);
    const usual = meanOf(moves);
    return meanOf(moves, (move) => Math.abs(move - usual));
  });
  return far > near ? Math.min(2 * (1 - near / far), 1) : 0;
}

/** For each step, half the width of the interval. The trials lie within `span` steps. */
export function halfWidths(
  { y, period, horizon }: Training,
  trials: Float64Array[],
  span: number,
): Float64Array {
  const growth = growthOf(trials, horizon);
  const scaled = trials.map((errors) => errors.map((error, h) => error / (growth[h] || 1)));
  const multiple = quantileSorted(errorSizes(scaled).sort(), COVERAGE);
  // Few trials say little, as with Student's t, and long ones that overlap count as few.
  const allowance = ALLOWANCE + 3 / trials.length ** 1.5;
  const shortfall = Math.max(AMPLE_SPAN / span - 1, 0);
  const doubt = DOUBT * shortfall * wanderOf(period ? changes(y, period) : y);
  return growth.map((size, h) => {
    const overlap = (size - growth[0]) * Math.min((1.5 * h) / span, 1);
    return multiple * (allowance * size + overlap) * (1 + doubt * Math.sqrt(Math.min(h + 1, span)));
  });
}
