// Models that expect the series to go on as it is going.
import { median } from '../../statistics.js';
import { changes, meanOf } from '../history.js';
import type { Model } from './model.js';

const SHORTEST_LINE = 4;
/** Standard errors by which a longer line may differ from a shorter one. */
const AGREEMENT = 3.5;
const VALUES_FOR_NOISE = 200;

export interface Line {
  /** At the last value. */
  level: number;
  slope: number;
  length: number;
}

/** Least-squares lines through ever more of the latest values, and lastly through all. */
function* linesBack(y: Float64Array): Generator<Line> {
  const last = y.at(-1)!;
  let [sum, moment] = [0, 0];
  for (let length = 1, next = SHORTEST_LINE; length <= y.length; length++) {
    sum += y[y.length - length] - last;
    moment += (length - 1) * (y[y.length - length] - last);
    if (length < next && length < y.length) continue;
    const middle = (length - 1) / 2;
    const slope = (12 * (middle * sum - moment)) / (length ** 3 - length);
    yield { level: last + sum / length + slope * middle, slope, length };
    next = Math.ceil(1.3 * length);
  }
}

/** The longest line that agrees with every shorter one, given the noise (Lepski 1990). */
export function latestLine(y: Float64Array): Line {
  const noise = meanOf(changes(changes(y.subarray(-VALUES_FOR_NOISE))), Math.abs) / 2;
  const agreed: Line[] = [];
  for (const line of linesBack(y)) {
    const differs = ({ level, slope, length }: Line) =>
      Math.abs(line.level - level) > AGREEMENT * noise * Math.sqrt(4 / length) ||
      Math.abs(line.slope - slope) > AGREEMENT * noise * Math.sqrt(12 / length ** 3);
    if (agreed.some(differs)) break;
    agreed.push(line);
  }
  return agreed.at(-1)!;
}

function extending(lineOf: (y: Float64Array, horizon: number) => Omit<Line, 'length'>): Model {
  return {
    needs: 2,
    start:
      ({ y, horizon }) =>
      (origin, out) => {
        const { level, slope } = lineOf(y.subarray(0, origin), horizon);
        for (let h = 0; h < out.length; h++) out[h] = level + (h + 1) * slope;
      },
  };
}

const lookBack = (y: Float64Array, horizon: number) => y.subarray(-Math.max(6 * horizon, 100));

export const recentLine = extending(latestLine);

export const longLine = extending((y, horizon) => [...linesBack(lookBack(y, horizon))].at(-1)!);

/** A median, which a disk's occasional clean-up does not move. */
export function usualSlope(y: Float64Array, horizon: number): number {
  const recent = lookBack(y, horizon);
  const lag = Math.ceil(recent.length / 16);
  return median(changes(recent, lag)) / lag;
}

export const drift = extending((y, horizon) => ({
  level: y.at(-1)!,
  slope: usualSlope(y, horizon),
}));
