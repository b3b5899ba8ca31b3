import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ChartAnswer, Selection } from '#domain';
import { type SeriesName, type TimeRange, formatSeries, keyOf } from '#domain/light';
import { call } from '../api/client.js';
import type { Line } from './marks.js';

export type ChartSeries = ChartAnswer['series'][number];

const NOTHING = { unit: null, step: null, t: [], v: [], min: [], max: [] };

interface Request extends Partial<TimeRange> {
  select: Selection;
  values?: 'raw' | 'cleaned';
  flags?: boolean;
}

const paramsOf = ({ select, flags, ...rest }: Request) => ({
  params: { query: { ...rest, select: JSON.stringify(select), flags: flags?.toString() } },
});

export const selectOne = ({ metric, tags }: SeriesName): Selection => ({
  metric,
  tags,
  exact: true,
});

/**
 * Exactly these series, each in at most 1,000 buckets. The answer is a lookup, which gives no readings
 * for what it lacks. While zooming, the last answer stays.
 */
export function useEachSeries(names: SeriesName[], request: Omit<Request, 'select'>) {
  return useQuery({
    queryKey: ['each series', names.map(keyOf), request],
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) =>
      Promise.all(
        names.map((name) =>
          call('get', '/api/v1/chart', {
            ...paramsOf({ ...request, select: selectOne(name) }),
            signal,
          }),
        ),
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
