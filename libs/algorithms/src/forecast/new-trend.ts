// A backtest cannot favour a trend that has only just begun, as when a quiet disk starts to fill.
import { quantileSorted } from '../statistics.js';
import { changes } from './history.js';
import type { Training } from './models/model.js';
import { lastSeason } from './models/seasonal.js';
import { latestLine } from './models/trend.js';

/** The move must be this many times what all but a few earlier moves of its length stayed under. */
const NOVELTY = 2;
const EARLIER_SHARE = 0.98;

/** The forecast that follows a steady move with no precedent, or undefined when there is none. */
export function newTrend(training: Training): Float64Array | undefined {
  const { y, known, period, horizon } = training;
  const unusual = period ? changes(y, period) : y;
  if (unusual.length < 16) return undefined;
  const { level, slope, length } = latestLine(unusual);
  const earlier = changes(unusual.subarray(0, -length), length - 1).map(Math.abs);
  if (earlier.length < length || known.subarray(-length).reduce((a, b) => a + b) < 0.75 * length)
    return undefined;
  const move = slope * (length - 1);
  if (!(Math.abs(move) > NOVELTY * quantileSorted(earlier.sort(), EARLIER_SHARE) + 1e-12))
    return undefined;
  // A jump to a new level also fits a line of sorts, but not in each third.
  const third = Math.floor((length - 1) / 3);
  const moves = [0, 1, 2].map(
    (i) => unusual.at(-1 - i * third)! - unusual.at(-1 - (i + 1) * third)!,
  );
  if (!moves.every((part) => part / (slope * third) > 0.5)) return undefined;

  const values = new Float64Array(horizon);
  if (period) lastSeason(period).start(training)(y.length, values);
  return values.map((value, h) => value + level + (h + 1) * slope);
}
