import { keepPreviousData } from '@tanstack/react-query';
import type { ChartAnswer, Selection } from '#domain';
import { type SeriesName, type TimeRange, formatSeries } from '#domain/light';
import { api } from '../api/client.js';
import type { Line } from './marks.js';

export type ChartSeries = ChartAnswer['series'][number];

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

export function lineOf(series: ChartSeries, name = formatSeries(series)): Line {
  const { unit, step, t, v, min, max } = series;
  return { label: unit ? `${name} (${unit})` : name, t, v, ...(step !== null && { min, max }) };
}
