/** Interpolates between ranks. NaN when empty. */
export function quantileSorted(sorted: ArrayLike<number>, share: number): number {
  if (sorted.length === 0) return NaN;
  const rank = share * (sorted.length - 1);
  const below = Math.floor(rank);
  const weight = rank - below;
  if (weight === 0 || sorted[below] === sorted[below + 1]) return sorted[below];
  return (1 - weight) * sorted[below] + weight * sorted[below + 1];
}

/** NaN when empty. */
export function quantile(values: ArrayLike<number>, share: number): number {
  return quantileSorted(new Float64Array(values).sort(), share);
}

/** NaN when empty. */
export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

/** Over the first `length` values of each. */
export function dot(a: Float64Array, b: Float64Array, length = a.length): number {
  let sum = 0;
  for (let i = 0; i < length; i++) sum += a[i] * b[i];
  return sum;
}

/** The gap between two values, which stays finite even across the whole range of doubles. */
export function difference(a: number, b: number): number {
  return Math.max(-Number.MAX_VALUE, Math.min(a - b, Number.MAX_VALUE));
}

const ROUTINE_MOVES = 8;

/**
 * An estimate of the standard deviation that ignores a few outliers. It takes the 90th percentile of
 * the deviations rather than their median, which is 0 for most coarsely rounded sensors. Where even
 * that is 0, as for a rain gauge, it takes the usual deviation that is not, scaled down while there
 * are too few to call routine. 0 only for constant or empty input.
 */
export function robustSpread(values: ArrayLike<number>): number {
  if (values.length === 0) return 0;
  const centre = median(values);
  const deviations = new Float64Array(values)
    .map((value) => Math.abs(difference(value, centre)))
    .sort();
  const upper = deviations[Math.floor(0.9 * (deviations.length - 1))];
  if (upper > 0) return upper / 1.645;
  const moves = deviations.filter((deviation) => deviation > 0);
  return moves.length > 0
    ? quantileSorted(moves, 0.5) * Math.min(moves.length / ROUTINE_MOVES, 1) ** 2
    : 0;
}

/**
 * What a series' distances are divided by, to compare with other series', from a sample of what is
 * scored and of the sizes of its steps. Never 0, and never NaN.
 */
export function scoringSpread(
  xs: ArrayLike<number>,
  steps: ArrayLike<number>,
  level: number,
): number {
  // A smooth series has almost no residuals, so its usual step is the finest scale that means much.
  const spread = Math.max(robustSpread(xs), steps.length > 0 ? median(steps) : 0);
  if (spread > 0) return Math.min(spread, Number.MAX_VALUE);
  // The sample is flat. Let a hundredth of the series' level stand in, so that units still cancel.
  return Math.abs(level) / 100 || 1;
}
