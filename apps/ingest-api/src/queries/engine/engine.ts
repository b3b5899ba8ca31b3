// The one query engine. Each series is cleaned, downsampled, filled and made a rate, in that order;
// then each group's are combined.
import {
  type Grid,
  InputError,
  NO_READINGS,
  QUERY_LIMITS,
  type Readings,
  type Reducer,
  type Series,
  type SeriesReview,
  type TimeRange,
  mergeReadings,
} from '#domain';
import { type Pacer, type Scanner, rangesOf } from '#storage';
import { collect, collectBuckets, collectReadings } from './collectors.js';
import { Combiner } from './combiner.js';
import { checkPoints, checkSeries, holdsValues, summaryGridFor } from './reducers.js';
import { type RateOfFall, fillBuckets, rates } from './transforms.js';

/** A group with more points than this is read a second time, rather than held. */
const HELD_POINTS = 2_000_000;
/** Up to this many, it does not pay to ask how many of them hold readings. */
const FEW_BUCKETS = 500_000;

export interface Plan extends TimeRange {
  cleaned?: boolean;
  flags?: boolean;
  downsample?: { grid: Grid; reducer: Reducer; fill?: number };
  rate?: RateOfFall;
  aggregate?: { reducer: Reducer; interpolates: boolean; groupBy: string[] };
}

/** Asks for the memory that this many points take. It may throw, to have the work begun again later. */
export type Reserve = (points: number) => void;

export interface Result {
  /** The series that had points. */
  members: Series[];
  points: Readings;
  /** Unless series were combined. */
  review?: SeriesReview;
}

async function* eachSeries(scanner: Scanner, series: Series[], plan: Plan) {
  const { downsample, rate, cleaned, flags } = plan;
  const grid = downsample && summaryGridFor(downsample.grid, downsample.reducer);
  const pieces = scanner.pieces(rangesOf(series, plan), { grid, cleaned, flags });
  const collector = downsample
    ? collectBuckets(downsample.grid, downsample.reducer)
    : collectReadings();
  for await (const one of collect(pieces, collector)) {
    if (downsample?.fill !== undefined && one.points.t.length > 0)
      one.points = fillBuckets(one.points, downsample.grid, plan, downsample.fill);
    if (rate) one.points = rates(one.points, rate);
    yield one;
  }
}

/** By metric, and by the values of some tags. Series that lack one of those go together. */
async function groupsOf(pacer: Pacer, all: Series[], groupBy: string[]): Promise<Series[][]> {
  const groups = new Map<string, Series[]>();
  await pacer.forEach(all, (series) => {
    const { metric, tags } = series;
    const key = JSON.stringify([
      metric,
      ...groupBy.map((name) => Object.hasOwn(tags, name) && tags[name]),
    ]);
    if (!groups.get(key)?.push(series)) groups.set(key, [series]);
  });
  return [...groups.keys()].sort().map((key) => groups.get(key)!);
}

function startsWith(times: Float64Array, start: Float64Array): boolean {
  for (let i = 0; i < start.length; i++) if (times[i] !== start[i]) return false;
  return true;
}

/** A group's series as they are first read: their times must all be known before any is combined. */
class Group {
  readonly members: Series[] = [];
  /** Only its times count. */
  union = NO_READINGS;
  held: Readings[] | undefined = [];
  private points = 0;

  add(series: Series, points: Readings): void {
    if (points.t.length === 0) return;
    this.members.push(series);
    if (!startsWith(this.union.t, points.t)) this.union = mergeReadings(this.union, points);
    if ((this.points += points.t.length) > HELD_POINTS) this.held = undefined;
    this.held?.push(points);
    checkSeries(this.union.t.length);
    if (this.union.t.length * this.members.length > QUERY_LIMITS.combinations)
      throw new InputError(
        'These series have too many distinct times to combine. Downsample them.',
      );
  }
}

async function* combined(
  scanner: Scanner,
  series: Series[],
  plan: Plan,
  { reducer, interpolates, groupBy }: NonNullable<Plan['aggregate']>,
): AsyncGenerator<Result> {
  const { pacer } = scanner;
  const groups = await groupsOf(pacer, series, groupBy);
  const ordered = groups.flat();
  const lasts = new Set(groups.map((group) => group.at(-1)));
  let group = new Group();
  for await (const { index, points } of eachSeries(scanner, ordered, plan)) {
    group.add(ordered[index], points);
    if (!lasts.has(ordered[index])) continue;
    const { members, union, held } = group;
    group = new Group();
    // Counting a series where it has no point would count nothing real.
    const combiner = new Combiner(
      union.t,
      members.length,
      reducer,
      interpolates && reducer !== 'count',
    );
    if (held) await pacer.forEach(held, (one) => combiner.add(one));
    else for await (const one of eachSeries(scanner, members, plan)) combiner.add(one.points);
    yield { members, points: await combiner.finish(pacer) };
  }
}

async function* apart(scanner: Scanner, series: Series[], plan: Plan): AsyncGenerator<Result> {
  for await (const { index, points, review } of eachSeries(scanner, series, plan))
    yield { members: [series[index]], points, review };
}

/** About how many points a plan has in memory, at most. */
async function pointsHeld(scanner: Scanner, series: Series[], plan: Plan): Promise<number> {
  const { downsample, from, to } = plan;
  if (!downsample) return scanner.estimate(series, plan);
  const buckets = (series.length * (to - from)) / downsample.grid.step;
  const inBuckets = downsample.fill !== undefined || buckets <= FEW_BUCKETS;
  if (inBuckets && !holdsValues(downsample.reducer)) return buckets;
  const readings = await scanner.estimate(series, plan);
  if (inBuckets) return Math.max(readings, buckets);
  return holdsValues(downsample.reducer) ? readings : Math.min(readings, buckets);
}

/** The results that have points. `earlier` ones of the same request count towards the limit. */
export async function runPlan(
  scanner: Scanner,
  series: Series[],
  plan: Plan,
  reserve: Reserve,
  earlier: Result[] = [],
): Promise<Result[]> {
  const held = await pointsHeld(scanner, series, plan);
  if (!plan.downsample && !plan.aggregate) checkPoints(held);
  reserve(held);
  const results: Result[] = [];
  let count = earlier.reduce((sum, { points }) => sum + points.t.length, 0);
  for await (const result of plan.aggregate
    ? combined(scanner, series, plan, plan.aggregate)
    : apart(scanner, series, plan)) {
    if (result.points.t.length > 0) results.push(result);
    checkPoints((count += result.points.t.length));
  }
  return results;
}

/** The tags that every member has with the same value. */
export function commonTags([first, ...others]: Series[]): Series['tags'] {
  return Object.fromEntries(
    Object.entries(first.tags).filter(([name, value]) =>
      others.every(({ tags }) => tags[name] === value),
    ),
  );
}
