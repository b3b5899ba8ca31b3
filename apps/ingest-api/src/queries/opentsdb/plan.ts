// An OpenTSDB query as a plan for the engine.
import {
  InputError,
  type Reducer,
  SECOND,
  type TimeRange,
  oneBucket,
  quote,
  reducerSchema,
} from '#domain';
import type { Plan } from '../engine/engine.js';
import { GAUGE, type RateOfFall } from '../engine/transforms.js';
import { type Filter, tagFilter } from './filters.js';
import type { SubQuery } from './request.js';
import { parseDuration } from './times.js';

/** These combine series without interpolating. */
const PLAIN = new Map<string, Reducer>([
  ['zimsum', 'sum'],
  ['mimmin', 'min'],
  ['mimmax', 'max'],
]);
export const AGGREGATORS = [...reducerSchema.options, ...PLAIN.keys(), 'none'].sort();

const FILLS = new Map([
  ['none', undefined],
  ['nan', NaN],
  ['null', NaN],
  ['zero', 0],
]);

function reducerOf(name: string): Reducer {
  const reducer = PLAIN.get(name) ?? reducerSchema.safeParse(name).data;
  if (reducer) return reducer;
  throw new InputError(`No such aggregation function: ${quote(name)}`);
}

function parseDownsample(text: string, range: TimeRange): Plan['downsample'] {
  // Grafana ends it with a dash when a panel has no fill policy.
  const [interval, name, fill = 'none', ...more] = text.replace(/-$/, '').split('-');
  if (!name || more.length > 0 || !FILLS.has(fill)) {
    throw new InputError(
      `downsample: ${quote(text)} must read like 1h-avg, which -none, -nan, -null or -zero may follow`,
    );
  }
  const grid = /^\d*all$/.test(interval)
    ? oneBucket(range)
    : { step: parseDuration(interval), origin: 0 };
  if (grid.step === 0) throw new InputError(`downsample: ${quote(text)} has an interval of 0`);
  return { grid, reducer: reducerOf(name), fill: FILLS.get(fill) };
}

function rateOfFall(options: SubQuery['rateOptions']): RateOfFall {
  if (!options?.counter) return GAUGE;
  const { counterMax, resetValue, dropResets } = options;
  return (before, after, seconds) => {
    if (dropResets) return undefined;
    const rate = ((counterMax ?? 2 ** 63) - before + after) / seconds;
    return resetValue && rate > resetValue ? 0 : rate;
  };
}

export function filtersOf({ tags, filters }: SubQuery): Filter[] {
  return [
    ...Object.entries(tags ?? {}).map(([name, text]) => tagFilter(name, text, true)),
    ...(filters ?? []).map((filter) => ({ ...filter, groupBy: filter.groupBy ?? false })),
  ];
}

export function planOf(query: SubQuery, range: TimeRange, inMs: boolean): Plan {
  const reducer = query.aggregator === 'none' ? undefined : reducerOf(query.aggregator);
  let downsample = query.downsample ? parseDownsample(query.downsample, range) : undefined;
  // An answer in seconds has room for one point a second.
  if (!inMs && (downsample?.grid.step ?? 1) < SECOND) {
    const byAggregator = reducer === 'sum' || reducer === 'min' || reducer === 'max';
    downsample = {
      reducer: byAggregator ? reducer : 'avg',
      ...downsample,
      grid: { step: SECOND, origin: 0 },
    };
  }
  return {
    ...range,
    downsample,
    rate: query.rate ? rateOfFall(query.rateOptions) : undefined,
    aggregate: reducer && {
      reducer,
      interpolates: !PLAIN.has(query.aggregator),
      groupBy: filtersOf(query).flatMap(({ tagk, groupBy }) => (groupBy ? [tagk] : [])),
    },
  };
}
