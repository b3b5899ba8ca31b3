// These runs fit each series on its own, and one that cannot be fitted does not stop the others.
import {
  FORECAST_LIMITS,
  type FitSummary,
  InputError,
  type Readings,
  type SeriesName,
  type SeriesReview,
  UNREVIEWED,
  cleanReadings,
  formatSeries,
  keyOf,
} from '#domain';

export type Outcome<Fit> = SeriesName & ({ fit: Fit; rows: number } | { reason: string });

/** Throws when no series could be fitted. */
export function summarise<Fit>(outcomes: Outcome<Fit>[]): FitSummary<Fit> {
  const fitted = outcomes.filter((outcome) => 'fit' in outcome);
  const skipped = outcomes.filter((outcome) => 'reason' in outcome);
  if (fitted.length === 0) {
    const others =
      skipped.length > 1 ? ` No other of the ${skipped.length} series would do either.` : '';
    throw new InputError(`${formatSeries(skipped[0])} ${skipped[0].reason}.${others}`);
  }
  return {
    series: new Set(fitted.map(keyOf)).size,
    rows: fitted.reduce((sum, { rows }) => sum + rows, 0),
    fits: fitted
      .slice(0, FORECAST_LIMITS.described)
      .map(({ metric, tags, fit }) => ({ metric, tags, ...fit })),
    skippedSeries: new Set(skipped.map(keyOf)).size,
    skipped: skipped.slice(0, FORECAST_LIMITS.described),
  };
}

export const tooFew = (count: number, needed: number) =>
  `has too few usable readings in this range: ${count}, where at least ${needed} ${needed > 1 ? 'are' : 'is'} needed`;

/** Without rejected readings, and with drift corrected. A filled gap is no evidence, so it stays a gap. */
export function usable(readings: Readings, review: SeriesReview): Readings {
  return cleanReadings(readings, { ...review, filled: UNREVIEWED.filled });
}
