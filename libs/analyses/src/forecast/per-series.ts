// The shape of a run that turns each series, on its own, into columns of numbers.
import {
  FORECAST_LIMITS,
  InputError,
  LIMITS,
  type Readings,
  type Selection,
  type SeriesName,
  type SeriesRange,
  type TimeRange,
  formatSeries,
} from '#domain';
import {
  type Analysis,
  ROWS_PER_PAGE,
  type Stage,
  type StepContext,
  evenSpans,
  total,
} from '../analysis.js';
import { indexSeries, readWindows } from '../series-index.js';
import { type Outcome, summarise, usable } from './outcomes.js';

export const DEFAULT_SHARDS = 8;
/** Few enough to take a fraction of a second, after which a job's lock can be renewed. */
const SERIES_PER_READ = 16;
/** A shard's rows are saved as one value. */
const ROWS_PER_SHARD = 500_000;

interface Request extends Partial<TimeRange> {
  select: Selection;
  shards?: number;
}

type Columns = Record<string, Float64Array> & { t: Float64Array };

export interface SeriesTask<R, Fit> {
  columns: string[];
  /** Reads only so many of the latest readings. By default, all. */
  latest?: number;
  /** The most rows that a series gives. By default, one for each reading. */
  rowsFor?(request: R): number;
  /** Gives text, which follows the series' name, when the series will not do. */
  fit(request: R, readings: Readings, raw: Readings): { columns: Columns; fit: Fit } | string;
}

function checkRows(rows: number): void {
  if (rows > LIMITS.rowsPerRun) {
    throw new InputError(
      `This would give ${rows} rows, and the limit is ${LIMITS.rowsPerRun}. Select less.`,
    );
  }
}

type Counted = { range: SeriesRange; rows: number };

/** Counting comes first, so that a run that is too large is refused before any fitting. */
const countStage = <R extends Request>(
  task: SeriesTask<R, unknown>,
): Stage<R, SeriesRange[], Counted[]> => ({
  async map(request, ranges, context) {
    const indexes = await indexSeries(context, ranges);
    const output = ranges.map((range, i) => {
      const { count } = indexes[i];
      if (!task.latest && count > FORECAST_LIMITS.readingsPerSeries) {
        throw new InputError(
          `${formatSeries(range.series)} has ${count} readings in this range, and the limit is ${FORECAST_LIMITS.readingsPerSeries} a series. Narrow it with from and to.`,
        );
      }
      return { range, rows: task.rowsFor?.(request) ?? count };
    });
    return { output };
  },
  async reduce(_, outputs) {
    checkRows(total(outputs.flat(), ({ rows }) => rows));
    const shards: SeriesRange[][] = [];
    for (const counted of outputs) {
      let held = Infinity;
      for (const { range, rows } of counted) {
        if (held + rows > ROWS_PER_SHARD) {
          shards.push([]);
          held = 0;
        }
        shards.at(-1)!.push(range);
        held += rows;
      }
    }
    return shards;
  },
});

type Table = SeriesName & { columns: Columns };

async function* pagesOf(shards: number, context: StepContext): AsyncGenerator<object[]> {
  const page: object[] = [];
  for (let shard = 0; shard < shards; shard++) {
    for (const { metric, tags, columns } of await context.detail<Table[]>(1, shard)) {
      const named = Object.entries(columns);
      for (let i = 0; i < columns.t.length; i++) {
        const row: Record<string, unknown> = { metric, tags };
        for (const [name, values] of named) row[name] = values[i];
        if (page.push(row) === ROWS_PER_PAGE) yield page.splice(0);
      }
    }
  }
  if (page.length > 0) yield page;
}

const fitStage = <R extends Request, Fit>(
  task: SeriesTask<R, Fit>,
): Stage<R, SeriesRange[], Outcome<Fit>[]> => ({
  async map(request, ranges, context) {
    const [indexes, reviews] = await Promise.all([
      indexSeries(context, ranges),
      context.reviewsOf(ranges),
    ]);
    const windows = indexes.map((index, i) => ({
      index,
      start: Math.max(index.count - (task.latest ?? Infinity), 0),
      end: index.count,
      name: { metric: ranges[i].series.metric, tags: ranges[i].series.tags },
      review: reviews[i],
    }));
    const output: Outcome<Fit>[] = [];
    const detail: Table[] = [];
    for (let first = 0; first < windows.length; first += SERIES_PER_READ) {
      for await (const page of readWindows(
        context,
        windows.slice(first, first + SERIES_PER_READ),
      )) {
        for (const [{ name, review }, raw] of page) {
          const result = task.fit(request, usable(raw, review), raw);
          if (typeof result === 'string') {
            output.push({ ...name, reason: result });
            continue;
          }
          output.push({ ...name, fit: result.fit, rows: result.columns.t.length });
          detail.push({ ...name, columns: result.columns });
        }
      }
    }
    return { output, detail };
  },
  async reduce(_, outputs, context) {
    return { summary: summarise(outputs.flat()), pages: pagesOf(outputs.length, context) };
  },
});

export function perSeries<R extends Request, Fit>(task: SeriesTask<R, Fit>): Analysis<R> {
  return {
    columns: task.columns,
    async plan(request, catalog) {
      const ranges = await catalog.select(request.select, request);
      return evenSpans(ranges.length, request.shards ?? DEFAULT_SHARDS).map(({ start, end }) =>
        ranges.slice(start, end),
      );
    },
    stages: [countStage(task), fitStage(task)],
  };
}
