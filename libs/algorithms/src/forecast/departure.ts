// A backtest cannot favour what has only just begun, as when a quiet disk starts to fill.
import { quantileSorted } from '../statistics.js';
import { changes, meanOf } from './history.js';
import type { Training } from './models/model.js';
import { lastSeason } from './models/seasonal.js';
import { type Line, latestLine, usualSlope } from './models/trend.js';

/** A move is new when it is this many times what all but a few earlier ones of its length were. */
const NOVELTY = 2;
const EARLIER_SHARE = 0.98;
/** How far values may stray from a new trend on average, as a share of its whole move. */
const MOST_MISS = 0.07;
const LEAST_VALUES = 16;
/** A run of this many values, of a size seen before, is taken to go as far again. */
const BRIEF_RUN = 8;

/** A move's size over what all but a few earlier ones of its length were. */
function noveltyOf(values: Float64Array, move: number, steps: number): number {
  const earlier = changes(values.subarray(0, -steps - 1), steps).map(Math.abs);
  const usual = earlier.length > steps ? quantileSorted(earlier.sort(), EARLIER_SHARE) : Infinity;
  return Math.abs(move) / (usual + 1e-12);
}

/** A jump or a surge also fits a line of sorts, but not closely, nor in each of its thirds. */
function isSteady(values: Float64Array, { level, slope, length }: Line): boolean {
  const misses = values
    .subarray(-length)
    .map((value, i) => value - level + slope * (length - 1 - i));
  const third = Math.floor((length - 1) / 3);
  const back = (thirds: number) => values.at(-1 - thirds * third)!;
  return (
    meanOf(misses, Math.abs) < MOST_MISS * Math.abs(slope * length) &&
    [0, 1, 2].every((i) => (back(i) - back(i + 1)) / (slope * third) > 0.5)
  );
}

/** The forecast that follows a move with no precedent, or undefined when there is none. */
export function departure(training: Training): { name: string; values: Float64Array } | undefined {
  const { y, known, period, horizon } = training;
  const unusual = period ? changes(y, period) : y;
  if (unusual.length < LEAST_VALUES) return undefined;
  const line = latestLine(unusual);
  const { level, slope, length } = line;
  if (known.subarray(-length).reduce((a, b) => a + b) < 0.75 * length) return undefined;

  const goingOn = (moved: (steps: number) => number) => {
    const season = new Float64Array(horizon);
    if (period) lastSeason(period).start(training)(y.length, season);
    return season.map((value, h) => value + level + moved(h + 1));
  };
  const move = slope * (length - 1);
  // A move no larger than the season's own may be the season, come early or late.
  const novelty = noveltyOf(y, move, length - 1);
  if (novelty > 1 && noveltyOf(unusual, move, length - 1) > NOVELTY && isSteady(unusual, line)) {
    // A brief run in a lively series soon stops, as a river's do. A long one in a quiet series goes on.
    const reach = novelty * length * (length / BRIEF_RUN) ** 2;
    const values = goingOn((ahead) => slope * reach * Math.tanh(ahead / reach));
    return { name: 'new trend', values };
  }
  // The line stops short of the jump by at most half its length again.
  const steps = Math.ceil(1.5 * length);
  const jump = level - slope * steps - (unusual.at(-1 - steps) ?? NaN);
  const isLevel = length <= horizon && Math.abs(slope * length) < Math.abs(jump) / 4;
  if (!isLevel || noveltyOf(unusual, jump, steps) <= NOVELTY) return undefined;
  const rate = usualSlope(unusual, horizon);
  return { name: 'new level', values: goingOn((ahead) => ahead * rate) };
}
