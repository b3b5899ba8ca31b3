import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ChartAnswer, Selection } from '#domain';
import { type SeriesName, type TimeRange, formatSeries, keyOf } from '#domain/light';
import { api, call } from '../api/client.js';
import type { Line } from './marks.js';

export type ChartSeries = ChartAnswer['series'][number];

const NOTHING = { unit: null, step: null, t: [], v: [], min: [], max: [] };

interface Request extends Partial<TimeRange> {
  select: Selection;
  values?: 'raw' | 'cleaned';
  flags?: boolean;
}

/** Each selected series in at most 1,000 buckets. While zooming, the last answer stays. */
export function useChart(
  { select, flags, ...rest }: Request,
  options: { enabled?: boolean; refetchInterval?: number | false } = {},
) {
  const query = { ...rest, select: JSON.stringify(select), flags: flags?.toString() };
  return api.useQuery(
    'get',
    '/api/v1/chart',
    { params: { query } },
    { placeholderData: keepPreviousData, ...options },
  );
}

/** A selection also matches series with further tags, so pick from its answer with `keyOf`. */
export const selectOne = ({ metric, tags }: SeriesName): Selection => ({ metric, tags });

/** Exactly these series. The answer is a lookup, which gives no readings for what it lacks. */
export function useEachSeries(names: SeriesName[], range: TimeRange) {
  return useQuery({
    queryKey: ['each series', names.map(keyOf), range],
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) =>
      Promise.all(
        names.map((name) => {
          const query = { select: JSON.stringify(selectOne(name)), ...range };
          return call('get', '/api/v1/chart', { params: { query }, signal });
        }),
      ),
    select:
      (answers) =>
      (name: SeriesName): ChartSeries =>
        answers.flatMap(({ series }) => series).find((one) => keyOf(one) === keyOf(name)) ?? {
          ...name,
          ...NOTHING,
        },
  });
}

export function lineOf(series: ChartSeries, name = formatSeries(series)): Line {
  const { unit, step, t, v, min, max } = series;
  return { label: unit ? `${name} (${unit})` : name, t, v, ...(step !== null && { min, max }) };
}
