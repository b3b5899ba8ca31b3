// Ways to make one value of many: a bucket's readings, or several series at one time.
import { quantile } from '#algorithms';
import {
  type Grid,
  InputError,
  QUERY_LIMITS,
  type Reducer,
  SUMMARY_REDUCERS,
  type Summaries,
  type SummaryGrid,
} from '#domain';

type SummaryReducer = (typeof SUMMARY_REDUCERS)[number];
export type ValueReducer = Exclude<Reducer, SummaryReducer>;

export const isSummaryReducer = (reducer: Reducer): reducer is SummaryReducer =>
  SUMMARY_REDUCERS.some((name) => name === reducer);

export const holdsValues = (reducer: Reducer) =>
  !isSummaryReducer(reducer) && reducer !== 'first' && reducer !== 'last';

export function reduceSummaries(reducer: SummaryReducer, all: Summaries): Float64Array {
  if (reducer !== 'avg') return all[reducer].slice();
  const means = all.sum.slice();
  for (let i = 0; i < means.length; i++) means[i] /= all.count[i];
  return means;
}

/** The summaries that a reducer can work from, if any. */
export function summaryGridFor(grid: Grid, reducer: Reducer): SummaryGrid | undefined {
  const extremes = reducer === 'min' || reducer === 'max';
  return isSummaryReducer(reducer) ? { ...grid, extremes } : undefined;
}

/** Of the population. */
function deviation(values: Float64Array): number {
  // Counted from the first, so that equal values give exactly 0.
  const mean =
    values[0] + values.reduce((sum, value) => sum + (value - values[0]), 0) / values.length;
  return Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length);
}

const quantileAt = (share: number) => (values: Float64Array) => quantile(values, share);

/** Each takes one value or more. */
export const VALUE_REDUCERS: Record<ValueReducer, (values: Float64Array) => number> = {
  first: (values) => values[0],
  last: (values) => values[values.length - 1],
  dev: deviation,
  median: quantileAt(0.5),
  p50: quantileAt(0.5),
  p75: quantileAt(0.75),
  p90: quantileAt(0.9),
  p95: quantileAt(0.95),
  p99: quantileAt(0.99),
  p999: quantileAt(0.999),
};

const limitTo = (limit: number, what: string) => (count: number) => {
  if (count <= limit) return;
  throw new InputError(
    `This query needs over ${limit} ${what}, which is the limit. ` +
      'Choose fewer series, a shorter range or other buckets, or export the readings.',
  );
};

export const checkPoints = limitTo(QUERY_LIMITS.points, 'points at once');
export const checkSeries = limitTo(QUERY_LIMITS.timesPerSeries, 'times in one series');
