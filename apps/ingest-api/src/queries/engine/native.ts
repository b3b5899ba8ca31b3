// Stillwell's own queries and charts, as plans for the engine.
import {
  type ChartQuery,
  type Query,
  type Series,
  type SeriesReview,
  type TimeRange,
  durationMs,
  makeSummaries,
  oneBucket,
  overlaps,
  roundStep,
  timeRange,
} from '#domain';
import { type Scanner, extentsOf, rangesOf } from '#storage';
import { SummaryCollector, collect, collectReadings } from './collectors.js';
import { type Plan, type Reserve, commonTags, runPlan } from './engine.js';
import { checkPoints, reduceSummaries } from './reducers.js';
import { COUNTER, GAUGE } from './transforms.js';

type Reviewed = Pick<Query, 'values' | 'flags'>;

export const reviewOptions = ({ values, flags = values === 'cleaned' }: Reviewed) => ({
  cleaned: values === 'cleaned',
  flags,
});

/** The `flags` of a series in an answer. */
export function flagsIn(query: Reviewed & Partial<TimeRange>, review?: SeriesReview) {
  if (!reviewOptions(query).flags) return undefined;
  const range = timeRange(query);
  return review?.flags
    .filter((span) => overlaps(span, range))
    .map(({ from, to, flags }) => ({
      from: Math.max(from, range.from),
      to: Math.min(to, range.to),
      flags,
    }));
}

/** An end that was left open is put at the first or the last reading. */
async function closedRange(
  scanner: Scanner,
  series: Series[],
  asked: Partial<TimeRange>,
): Promise<TimeRange> {
  const range = timeRange(asked);
  if (asked.from !== undefined && asked.to !== undefined) return range;
  let [from, to] = [range.to, range.from];
  for (const { first, last } of await extentsOf(scanner, rangesOf(series, range))) {
    from = Math.min(from, first ?? from);
    if (last !== null) to = Math.max(to, last + 1);
  }
  return from < to ? { from: asked.from ?? from, to: asked.to ?? to } : range;
}

function gridOf({ every, points }: Pick<Query, 'every' | 'points'>, range: TimeRange) {
  if (every === 'all') return oneBucket(range);
  const step = every ? durationMs(every) : points && roundStep(range, points);
  return step ? { step, origin: 0 } : undefined;
}

export async function runQuery(scanner: Scanner, series: Series[], query: Query, reserve: Reserve) {
  const { every, points, fill, rate, aggregate, groupBy = [] } = query;
  const needsEnds = points ?? fill ?? every === 'all';
  const range = needsEnds ? await closedRange(scanner, series, query) : timeRange(query);
  const grid = gridOf(query, range);
  const plan: Plan = {
    ...range,
    ...reviewOptions(query),
    downsample: grid && {
      grid,
      reducer: query.downsample ?? 'avg',
      fill: fill && { null: NaN, zero: 0 }[fill],
    },
    rate: rate && { gauge: GAUGE, counter: COUNTER }[rate],
    aggregate: aggregate && {
      reducer: aggregate,
      interpolates: query.interpolate ?? !grid,
      groupBy,
    },
  };
  const keepsUnit = !rate && query.downsample !== 'count' && aggregate !== 'count';
  const results = await runPlan(scanner, series, plan, reserve);
  return {
    step: grid?.step ?? null,
    series: results.map(({ members, points: { t, v }, review }) => {
      const [{ metric, unit }] = members;
      return {
        metric,
        tags: commonTags(members),
        unit: keepsUnit && members.every((one) => one.unit === unit) ? unit : null,
        members: members.length,
        t,
        v,
        flags: flagsIn(query, review),
      };
    }),
  };
}

/** Each bucket's mean, minimum and maximum, or a series' own readings if they are few enough. */
export async function runChart(
  scanner: Scanner,
  series: Series[],
  query: ChartQuery,
  reserve: Reserve,
) {
  const most = 3 * series.length * query.points;
  checkPoints(most);
  reserve(most);
  const ranges = rangesOf(series, await closedRange(scanner, series, query));
  if (ranges.length === 0) return [];
  const grid = { step: roundStep(ranges[0], query.points), origin: 0, extremes: true };
  const options = reviewOptions(query);

  const lines = [];
  const sparse: number[] = [];
  const pieces = scanner.pieces(ranges, { ...options, grid });
  for await (const { index, points, review } of collect(pieces, new SummaryCollector(grid))) {
    const { metric, tags, unit } = series[index];
    const { t, count, min, max } = makeSummaries((name) => points[name].slice());
    // Rounding must not carry the mean of equal values outside their band.
    const v = reduceSummaries('avg', points).map((mean, i) =>
      Math.min(Math.max(mean, min[i]), max[i]),
    );
    const step = grid.step as number | null;
    lines.push({ metric, tags, unit, step, t, v, min, max, flags: flagsIn(query, review) });
    if (t.length > 0 && count.reduce((sum, n) => sum + n) <= query.points) sparse.push(index);
  }
  const few = scanner.pieces(
    sparse.map((index) => ranges[index]),
    options,
  );
  for await (const { index, points } of collect(few, collectReadings()))
    Object.assign(lines[sparse[index]], { step: null, ...points, min: points.v, max: points.v });
  return lines.filter(({ t }) => t.length > 0);
}
