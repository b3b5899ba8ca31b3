// Windows count values, not time. Near either end, an average takes what there is of its window.
import { inUnit, unitOf } from './history.js';

export interface AverageShape {
  window: number;
  /** Weights fall in a straight line away from the value itself. */
  weighted?: boolean;
  centred?: boolean;
}

/** The sum of the `width` values up to each, going on until the last value has left the window. */
function windowSums(values: Float64Array, width: number, weighted = false): Float64Array {
  const sums = new Float64Array(values.length + width - 1);
  const padded = new Float64Array(sums.length + width);
  padded.set(values, width);
  let plain = 0;
  let sloped = 0;
  let size = 0;
  for (let i = 0; i < sums.length; i++) {
    const leaving = padded[i];
    const entering = padded[i + width];
    sloped += width * entering - plain;
    plain += entering - leaving;
    size += Math.abs(entering) - Math.abs(leaving);
    // Running sums gather rounding errors, most of all when a huge value leaves them.
    if (i % width === 0 || Math.abs(leaving) > 1e6 * size) {
      plain = sloped = size = 0;
      for (let rank = 1; rank <= width; rank++) {
        plain += padded[i + rank];
        sloped += rank * padded[i + rank];
        size += Math.abs(padded[i + rank]);
      }
    }
    sums[i] = weighted ? sloped : plain;
  }
  return sums;
}

function weightedSums(values: Float64Array, { window, weighted, centred }: AverageShape) {
  if (!centred) return windowSums(values, window, weighted);
  const reach = window >> 1;
  const [first, second] = weighted ? [reach + 1, reach + 1] : [window, 2 - (window % 2)];
  return windowSums(windowSums(values, first), second).subarray(reach);
}

/** A centred window of even width takes one more value, and gives the outer two less weight. */
export function movingAverage(values: Float64Array, shape: AverageShape): Float64Array {
  const unit = unitOf(values);
  const sums = weightedSums(
    values.map((value) => value / unit),
    shape,
  );
  const weights = weightedSums(new Float64Array(values.length).fill(1), shape);
  return inUnit(
    values.map((_, i) => sums[i] / weights[i]),
    unit,
  );
}

/** Starts at the first value. */
export function exponentialSmoothing(values: Float64Array, alpha: number): Float64Array {
  let level = values[0];
  return values.map((value) => (level += alpha * value - alpha * level));
}
