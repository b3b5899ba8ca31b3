// Sugiyama and Borgwardt (2013): a value's outlier score is its distance to the nearest sampled value.
import { insertionPoint } from './search.js';

/**
 * With `isSampled`, one copy of `x` in the sample is the row itself and is passed over. Another copy
 * is a true neighbour. 0 when there is nothing to compare with.
 */
export function nearestDistance(sorted: Float64Array, x: number, isSampled = false): number {
  const at = insertionPoint(sorted, x);
  const next = isSampled ? at + 1 : at;
  if (at === 0) return next < sorted.length ? sorted[next] - x : 0;
  return next < sorted.length ? Math.min(x - sorted[at - 1], sorted[next] - x) : x - sorted[at - 1];
}

/** No unsampled value from `low` to `high` is farther than this from the sample. */
function distanceBound(sorted: Float64Array, low: number, high: number): number {
  let bound = Math.max(nearestDistance(sorted, low), nearestDistance(sorted, high));
  for (
    let i = Math.max(insertionPoint(sorted, low), 1);
    i < sorted.length && sorted[i - 1] < high;
    i++
  ) {
    const [left, right] = [sorted[i - 1], sorted[i]];
    // Distance peaks halfway across a gap, unless the range ends before that.
    bound = Math.max(bound, Math.min((right - left) / 2, high - left, right - low));
  }
  return bound;
}

/** Scores by the mean distance over several samples, in units of `spread`. */
export class SampleScorer {
  /** Each draw is sorted and not empty. */
  constructor(
    private readonly draws: Float64Array[],
    readonly spread = 1,
  ) {}

  /** `sampledIn` says which draws hold this very row. */
  score(x: number, sampledIn?: (draw: number) => boolean): number {
    let sum = 0;
    for (let d = 0; d < this.draws.length; d++)
      sum += nearestDistance(this.draws[d], x, sampledIn?.(d));
    return this.scale(sum / this.draws.length);
  }

  /** No unsampled value from `low` to `high` scores more. Rounding cannot break this. */
  bound(low: number, high: number): number {
    let sum = 0;
    for (const draw of this.draws) sum += distanceBound(draw, low, high);
    return this.scale(sum / this.draws.length);
  }

  /** A range where even a sampled row scores under `threshold`. Narrow, or empty, but quick to find. */
  coreRange(threshold: number): [number, number] {
    // At least one of a draw's two middle values is another row's.
    let [low, high] = [Infinity, -Infinity];
    for (const draw of this.draws) {
      low = Math.min(low, draw[Math.max((draw.length >> 1) - 1, 0)]);
      high = Math.max(high, draw[draw.length >> 1]);
    }
    const rounding = 1e-12 * Math.max(Math.abs(low), Math.abs(high));
    const reach = 0.999 * threshold * this.spread - rounding;
    // Distances whose sum overflows get the highest score.
    const isSafe = reach > 0 && 2 * reach * this.draws.length < Infinity;
    return isSafe ? [high - reach, low + reach] : [Infinity, -Infinity];
  }

  /** A plain distance as a score. */
  scale(distance: number): number {
    return Math.min(distance / this.spread, Number.MAX_VALUE);
  }
}
