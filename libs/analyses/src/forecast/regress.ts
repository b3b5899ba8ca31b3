// Regression of each selected series on time or on other series. Each piece of a series gives a QR
// factor. Pieces are cut and merged in one order whatever the shards, so even rounding is the same.
import { type Factor, addRow, cadenceOf, createFactor, mergeFactor } from '#algorithms';
import {
  FORECAST_LIMITS,
  InputError,
  type Readings,
  type RegressRequest,
  type SeriesRange,
  durationMs,
  formatSeries,
  regressRowSchema,
} from '#domain';
import {
  type Analysis,
  type Catalog,
  ROWS_PER_PAGE,
  type Stage,
  evenSpans,
  total,
} from '../analysis.js';
import { checkReadings } from '../limits.js';
import { type Window, blocksIn, indexSeries, readWindows } from '../series-index.js';
import { valuesNear } from './align.js';
import { summarise, usable } from './outcomes.js';
import { DEFAULT_SHARDS } from './per-series.js';
import { type Problem, describeFit, usesTime } from './regress-rows.js';

const READINGS_PER_PIECE = 32_768;

type Unplaced = Omit<Problem, 'origin'>;
type Piece = Problem & Window;
type Factored = Problem & { factor: Factor };

const cut: Stage<RegressRequest, Unplaced[], Piece[]> = {
  async map(_, problems, context) {
    const indexes = await indexSeries(
      context,
      problems.map(({ target }) => target),
    );
    const firsts = indexes.map((index, i) => ({
      index,
      start: 0,
      end: Math.min(index.count, 1),
      problem: problems[i],
    }));
    const output: Piece[] = [];
    for await (const page of readWindows(context, firsts)) {
      for (const [{ index, problem }, { t }] of page) {
        for (let start = 0; start === 0 || start < index.count; start += READINGS_PER_PIECE) {
          const end = Math.min(start + READINGS_PER_PIECE, index.count);
          const blocks = blocksIn(index, start, end);
          output.push({ ...problem, origin: t[0], index: { ...index, blocks }, start, end });
        }
      }
    }
    return { output };
  },
  async reduce({ shards = DEFAULT_SHARDS }, outputs) {
    const pieces = outputs.flat();
    checkReadings(
      'regress',
      total(pieces, ({ start, end, predictors }) => (end - start) * (1 + predictors.length)),
    );
    return evenSpans(pieces.length, shards).map(({ start, end }) => pieces.slice(start, end));
  },
};

function factorOf(columns: Float64Array[]): Factor {
  const factor = createFactor(columns.length + 1);
  const row = new Float64Array(columns.length + 1);
  for (let at = 0; at < columns[0].length; at++) {
    row[0] = 1;
    for (let i = 0; i < columns.length; i++) row[i + 1] = columns[i][at];
    if (!row.some(Number.isNaN)) addRow(factor, row);
  }
  return factor;
}

function reachOf({ within }: RegressRequest, { t }: Readings): number {
  if (within) return durationMs(within);
  return t.length > 1 ? Math.floor(cadenceOf(t) / 2) : 0;
}

const fit: Stage<RegressRequest, Piece[], Factored[]> = {
  async map(request, pieces, context) {
    const ranges = new Map(
      pieces
        .flatMap(({ target, predictors }) => [target, ...predictors])
        .map((range) => [range.series.id, range]),
    );
    const reviewed = await context.reviewsOf([...ranges.values()]);
    const reviews = new Map([...ranges.keys()].map((id, i) => [id, reviewed[i]]));
    const reviewOf = ({ series }: SeriesRange) => reviews.get(series.id)!;
    const perMs = durationMs(request.per);
    const output: Factored[] = [];
    for await (const page of readWindows(context, pieces)) {
      for (const [{ target, predictors, origin }, raw] of page) {
        const { t, v } = usable(raw, reviewOf(target));
        const others = predictors.map((range) => ({ range, review: reviewOf(range) }));
        const columns =
          t.length > 0
            ? await valuesNear(context, others, t, reachOf(request, raw))
            : others.map(() => t);
        if (usesTime(request)) columns.unshift(t.map((time) => (time - origin) / perMs));
        output.push({ target, predictors, origin, factor: factorOf([...columns, v]) });
      }
    }
    return { output };
  },
  async reduce(request, outputs) {
    const merged = new Map<number, Factored>();
    for (const piece of outputs.flat()) {
      const earlier = merged.get(piece.target.series.id);
      if (earlier) mergeFactor(earlier.factor, piece.factor);
      else merged.set(piece.target.series.id, piece);
    }
    const fits = [...merged.values()].map((whole) => describeFit(request, whole, whole.factor));
    const rows = fits.flatMap((one) => one.rows);
    return {
      summary: summarise(fits.map(({ outcome }) => outcome)),
      pages: evenSpans(rows.length, Math.ceil(rows.length / ROWS_PER_PAGE)).map(({ start, end }) =>
        rows.slice(start, end),
      ),
    };
  },
};

async function problemsOf(request: RegressRequest, catalog: Catalog): Promise<Unplaced[]> {
  const targets = await catalog.select(request.select, request);
  const pool = request.predictors ? await catalog.select(request.predictors, request) : [];
  const groupOf = ({ series }: SeriesRange) => (request.predictors?.tags ? '' : series.source);
  const groups = new Map(pool.map((range): [string, SeriesRange[]] => [groupOf(range), []]));
  for (const range of pool) groups.get(groupOf(range))!.push(range);
  return targets.map((target) => {
    const predictors = (groups.get(groupOf(target)) ?? []).filter(
      ({ series }) => series.id !== target.series.id,
    );
    if (predictors.length > FORECAST_LIMITS.predictors) {
      throw new InputError(
        `${formatSeries(target.series)} would have ${predictors.length} predictors, and the limit is ${FORECAST_LIMITS.predictors}. Select fewer.`,
      );
    }
    return { target, predictors };
  });
}

export const regress: Analysis<RegressRequest> = {
  columns: Object.keys(regressRowSchema.shape),
  async plan(request, catalog) {
    const problems = await problemsOf(request, catalog);
    return evenSpans(problems.length, request.shards ?? DEFAULT_SHARDS).map(({ start, end }) =>
      problems.slice(start, end),
    );
  },
  stages: [cut, fit],
};
