// The layers that take a run. Each is of a whole series, so that zooming starts no new one.
import { queryOptions, useQueries } from '@tanstack/react-query';
import type { ForecastRow } from '#domain';
import { type SeriesName, formatSeries, keyOf } from '#domain/light';
import { rowsOf, runToEnd } from '../../api/runs.js';
import type { Line, Span } from '../../chart/marks.js';
import { selectOne } from '../../chart/use-chart.js';

export interface Marks {
  lines: Line[];
  spans: Span[];
  note?: string;
}

/** Turning a layer off and on runs it again. */
const ONCE = { staleTime: 'static', gcTime: 0 } as const;

const outliersQuery = (series: SeriesName) =>
  queryOptions({
    ...ONCE,
    queryKey: ['outliers', keyOf(series)],
    async queryFn({ signal }): Promise<Marks> {
      const { summary } = await runToEnd(
        { kind: 'rank', select: selectOne(series), top: 1 },
        signal,
      );
      const findings = summary?.findings ?? [];
      const peaks = findings.filter(({ type }) => type === 'outlier').sort((a, b) => a.t - b.t);
      const [t, v] = [peaks.map((one) => one.t), peaks.map((one) => one.v)];
      const count = Number(summary?.findingCount ?? 0);
      return {
        lines: t.length > 0 ? [{ label: 'outlier', style: 'dots', color: 'red', t, v }] : [],
        spans: findings
          .filter(({ type }) => type !== 'outlier')
          .map(({ from, to, type }) => ({ from, to, label: type, color: 'blue' })),
        note:
          findings.length === 0
            ? `Nothing stands out in ${formatSeries(series)}.`
            : count > findings.length
              ? `Only the strongest ${findings.length} of ${count} outliers are marked in ${formatSeries(series)}.`
              : undefined,
      };
    },
  });

const forecastQuery = (series: SeriesName, horizon: string) =>
  queryOptions({
    ...ONCE,
    queryKey: ['forecast', keyOf(series), horizon],
    async queryFn({ signal }): Promise<Marks> {
      const run = await runToEnd({ kind: 'forecast', select: selectOne(series), horizon }, signal);
      const rows = await rowsOf<ForecastRow>(run.id, signal);
      const column = (name: 't' | 'v' | 'lower' | 'upper') => rows.map((row) => row[name]);
      const band = { min: column('lower'), max: column('upper') };
      return {
        lines: [
          { label: 'forecast, 90% band', style: 'dashed', t: column('t'), v: column('v'), ...band },
        ],
        spans: [],
      };
    },
  });

export function useAnalyses(shown: SeriesName[], hasOutliers: boolean, horizon?: string) {
  const wanted = shown.flatMap((series) =>
    [
      ...(hasOutliers ? [outliersQuery(series)] : []),
      ...(horizon ? [forecastQuery(series, horizon)] : []),
    ].map((query) => ({ series, query })),
  );
  const results = useQueries({ queries: wanted.map(({ query }) => query) });
  return {
    isRunning: results.some(({ isPending }) => isPending),
    notes: results.flatMap(({ data, error }) => error?.message ?? data?.note ?? []),
    marksOf: (series: SeriesName) =>
      results.flatMap(({ data }, i) => (data && wanted[i].series === series ? [data] : [])),
  };
}
