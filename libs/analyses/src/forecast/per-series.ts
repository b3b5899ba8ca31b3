// The shape of a run that turns each series, on its own, into columns of numbers.
import {
  type Readings,
  type Selection,
  type SeriesRange,
  type TimeRange,
  firstAtOrAfter,
} from '#domain';
import { type Analysis, type Stage, evenSpans, total } from '../analysis.js';
import { checkReadings, checkRowCount } from '../limits.js';
import { type Columns, type SeriesColumns, pagesOfColumns } from '../rows.js';
import { indexSeries, readWindows, widen } from '../series-index.js';
import { type Outcome, summarise, usable } from './outcomes.js';

export const DEFAULT_SHARDS = 8;
/** Few enough to take a fraction of a second, after which a job's lock can be renewed. */
const SERIES_PER_READ = 16;
/** A long series is cut into pieces of at most this many readings. No shard gives more rows. */
const PIECE = 200_000;
/** Readings on each side of a piece that are read with it, so that its seams do not show. */
const MARGIN = 100_000;

interface Request extends Partial<TimeRange> {
  select: Selection;
  shards?: number;
}

export interface SeriesTask<R, Fit> {
  columns: string[];
  /** For a task that makes its rows from the latest readings. Any other gives a row for each. */
  ahead?: { readings: number; rows(request: R): number };
  /** Gives text, which follows the series' name, when the series will not do. */
  fit(request: R, readings: Readings, raw: Readings): { columns: Columns; fit: Fit } | string;
}

type Piece = { range: SeriesRange; start: number; end: number; rows: number };

/** Cutting comes first, so that a run that is too large is refused before any fitting. */
const cutStage = <R extends Request>({
  ahead,
}: SeriesTask<R, unknown>): Stage<R, SeriesRange[], Piece[]> => ({
  async map(request, ranges, context) {
    const output = (await indexSeries(context, ranges)).flatMap(({ count }, i): Piece[] => {
      const range = ranges[i];
      if (ahead)
        return [
          {
            range,
            start: Math.max(count - ahead.readings, 0),
            end: count,
            rows: ahead.rows(request),
          },
        ];
      const spans = count > 0 ? evenSpans(count, Math.ceil(count / PIECE)) : [{ start: 0, end: 0 }];
      return spans.map(({ start, end }) => ({ range, start, end, rows: end - start }));
    });
    return { output };
  },
  async reduce(_, outputs) {
    checkRowCount(total(outputs.flat(), ({ rows }) => rows));
    if (ahead)
      checkReadings(
        'forecast',
        total(outputs.flat(), ({ start, end }) => end - start),
      );
    const shards: Piece[][] = [];
    for (const pieces of outputs) {
      let held = Infinity;
      for (const piece of pieces) {
        if (held + piece.rows > PIECE) {
          shards.push([]);
          held = 0;
        }
        shards.at(-1)!.push(piece);
        held += piece.rows;
      }
    }
    return shards;
  },
});

function rowsWithin(columns: Columns, { from, to }: TimeRange): Columns {
  const [start, end] = [from, to].map((t) => firstAtOrAfter(columns.t, t));
  const cut = Object.entries(columns).map(([name, values]) => [name, values.subarray(start, end)]);
  return Object.fromEntries(cut) as Columns;
}

const fitStage = <R extends Request, Fit>(
  task: SeriesTask<R, Fit>,
): Stage<R, Piece[], Outcome<Fit & TimeRange>[]> => ({
  async map(request, pieces, context) {
    const ranges = pieces.map(({ range }) => range);
    const [indexes, reviews] = await Promise.all([
      indexSeries(context, ranges),
      context.reviewsOf(ranges),
    ]);
    const windows = pieces.map((piece, i) => ({
      ...widen({ ...piece, index: indexes[i] }, task.ahead ? 0 : MARGIN),
      piece,
      review: reviews[i],
    }));
    const output: Outcome<Fit & TimeRange>[] = [];
    const detail: SeriesColumns[] = [];
    for (let first = 0; first < windows.length; first += SERIES_PER_READ) {
      for await (const page of readWindows(
        context,
        windows.slice(first, first + SERIES_PER_READ),
      )) {
        for (const [{ start, piece, review }, raw] of page) {
          const { metric, tags } = piece.range.series;
          const result = task.fit(request, usable(raw, review), raw);
          if (typeof result === 'string') {
            output.push({ metric, tags, reason: result });
            continue;
          }
          const own = { from: raw.t[piece.start - start], to: raw.t[piece.end - 1 - start] + 1 };
          const columns = task.ahead ? result.columns : rowsWithin(result.columns, own);
          output.push({ metric, tags, fit: { ...own, ...result.fit }, rows: columns.t.length });
          detail.push({ metric, tags, columns });
        }
      }
    }
    return { output, detail };
  },
  async reduce(_, outputs, context) {
    return {
      summary: summarise(outputs.flat()),
      pages: pagesOfColumns(context, 1, outputs.length),
    };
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
    stages: [cutStage(task), fitStage(task)],
  };
}
