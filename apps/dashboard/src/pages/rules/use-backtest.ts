import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import type { BacktestRow, BacktestSummary, RuleRequest, Selection, SeriesAnswer } from '#domain';
import type { TimeRange } from '#domain/light';
import { api, call, withId } from '../../api/client.js';
import { rowsOf, runToEnd } from '../../api/runs.js';
import { seriesParams } from '../../api/series.js';

/** About as many as can be replayed between two edits. */
const READINGS_BY_DEFAULT = 1_000_000;

/** The first of the selected series. Fixed, so that new readings do not start the backtest again. */
export function useSelected(select: Selection, enabled: boolean) {
  return api.useQuery('get', '/api/v1/series', seriesParams(select, { limit: 200 }), {
    enabled,
    staleTime: 'static',
    gcTime: 0,
  });
}

/** From the first reading of these series to their last. */
export function extentOf({ series }: SeriesAnswer): TimeRange | undefined {
  const times = series.flatMap(({ first, last }) => (first === null ? [] : [first, last! + 1]));
  return times.length > 0 ? { from: Math.min(...times), to: Math.max(...times) } : undefined;
}

/** All time, unless that is too many readings. Then only the latest. */
export function usualPeriod(selected: SeriesAnswer): Partial<TimeRange> {
  const { total, series } = selected;
  const readings = (series.reduce((sum, { count }) => sum + count, 0) * total) / series.length;
  const extent = extentOf(selected);
  if (!extent || readings <= READINGS_BY_DEFAULT) return {};
  return {
    from: Math.floor(extent.to - ((extent.to - extent.from) * READINGS_BY_DEFAULT) / readings),
  };
}

export interface Outcome {
  summary: BacktestSummary;
  rows: BacktestRow[];
}

/** The last outcome stays while the next is worked out. */
export function useBacktest(rule: RuleRequest | undefined, range: Partial<TimeRange>) {
  const body = rule && { kind: 'backtest' as const, rule: { ...rule, name: 'draft' }, ...range };
  return useQuery({
    queryKey: ['backtest', body],
    queryFn: body
      ? async ({ signal }): Promise<Outcome> => {
          const { id, summary } = await runToEnd(body, signal);
          try {
            return { summary: summary as BacktestSummary, rows: await rowsOf(id, signal) };
          } finally {
            // Each edit makes a run, and they would bury the ones that people want to find.
            await call('delete', '/api/v1/runs/{id}', withId(id));
          }
        }
      : skipToken,
    placeholderData: keepPreviousData,
    staleTime: 'static',
    gcTime: 30_000,
  });
}
