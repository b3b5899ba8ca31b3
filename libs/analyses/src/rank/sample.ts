// The first stage of a ranking: draw each series' samples, then plan the scoring.
import {
  RESIDUAL_REACH,
  difference,
  median,
  residualAt,
  robustSpread,
  samplePositions,
  seededRandom,
} from '#algorithms';
import {
  InputError,
  LIMITS,
  type RankRequest,
  type SeriesName,
  type SeriesRange,
  keyOf,
} from '#domain';
import { type Catalog, type Stage, evenSpans, inKeyOrder, total } from '../analysis.js';
import { type SeriesIndex, indexSeries, readWindows, widen } from '../series-index.js';

/** Bounds a part's samples to some tens of megabytes. */
const SAMPLED_ROWS_PER_PART = 200_000;
/** Scoring values skips most blocks, so it takes more readings to keep a job busy. */
const READINGS_PER_SHARD = { value: 16_000_000, residual: 4_000_000, all: 500_000 };
/** Past this many series, the summary lists none of them. */
export const SUMMARY_SERIES = 1000;

export interface SampleInput {
  /** The number of the first series here, among all of the run's. */
  firstSeries: number;
  ranges: SeriesRange[];
}

export interface SampledSeries {
  number: number;
  index: SeriesIndex;
  /** The scored quantity of each draw's rows, sorted. */
  draws: Float64Array[];
  /** For each sampled position, the draws that it is in. */
  positions: Map<number, number[]>;
  /** The sampled rows in time order. `x` is the quantity that is scored. */
  rows: { position: number; t: number; v: number; x: number }[];
  spread: number;
}

export interface SeriesSummary extends SeriesName {
  spread: number;
  sample?: { t: number; v: number }[];
}

export interface SampleOutput {
  readings: number;
  seriesWithReadings: number;
  ids: number[];
  series: SeriesSummary[];
}

export interface ScoreInput {
  /** Spans of positions, each in the series of one first-stage shard laid end to end. */
  spans: { part: number; start: number; end: number }[];
  isScaled: boolean;
  /** Only the first shard carries these on to the last reduce step. */
  parts?: SampleOutput[];
}

export const reachOf = ({ on }: RankRequest) => (on === 'residual' ? RESIDUAL_REACH : 0);

export async function planSampling(request: RankRequest, catalog: Catalog): Promise<SampleInput[]> {
  const ordered = inKeyOrder(await catalog.select(request.select, request));
  const rowsEach = Math.max(request.samples * request.sampleSize, 100);
  const parts = Math.max(
    Math.ceil((ordered.length * rowsEach) / SAMPLED_ROWS_PER_PART),
    request.shards ?? 1,
  );
  return evenSpans(ordered.length, parts).map(({ start, end }) => ({
    firstSeries: start,
    ranges: ordered.slice(start, end),
  }));
}

function drawPositions(request: RankRequest, series: SeriesName, count: number) {
  const random = seededRandom(`${request.seed} ${keyOf(series)}`);
  const positions = new Map<number, number[]>();
  for (let draw = 0; draw < request.samples; draw++) {
    for (const position of samplePositions(count, request.sampleSize, random)) {
      positions.set(position, [...(positions.get(position) ?? []), draw]);
    }
  }
  return positions;
}

/** Never 0, and never NaN. */
function spreadOf({ rows }: SampledSeries, steps: number[]): number {
  // A smooth series has almost no residuals, so its usual step is the finest scale that means much.
  const spread = Math.max(
    robustSpread(rows.map(({ x }) => x)),
    steps.length > 0 ? median(steps) : 0,
  );
  if (spread > 0) return Math.min(spread, Number.MAX_VALUE);
  // The sample is flat. Let a hundredth of the series' level stand in, so that units still cancel.
  return Math.abs(rows[0].v) / 100 || 1;
}

export const sampleStage: Stage<RankRequest, SampleInput, SampleOutput> = {
  async map(request, { firstSeries, ranges }, context) {
    const indexes = await indexSeries(context, ranges);
    const sampled = indexes
      .map((index, i): SampledSeries => ({
        number: firstSeries + i,
        index,
        draws: [],
        positions: drawPositions(request, ranges[i].series, index.count),
        rows: [],
        spread: 1,
      }))
      .filter(({ index }) => index.count > 0);

    const steps = sampled.map((): number[] => []);
    const windows = sampled.flatMap(({ index, positions }, s) =>
      Array.from(Float64Array.from(positions.keys()).sort(), (position) => ({
        ...widen({ index, start: position, end: position + 1 }, reachOf(request)),
        s,
        position,
      })),
    );
    for await (const page of readWindows(context, windows)) {
      for (const [{ s, position, start }, { t, v }] of page) {
        const at = position - start;
        const x = request.on === 'residual' ? residualAt(v, at) : v[at];
        sampled[s].rows.push({ position, t: t[at], v: v[at], x });
        if (at > 0) steps[s].push(Math.abs(difference(v[at], v[at - 1])));
      }
    }

    sampled.forEach((series, s) => {
      const draws = Array.from({ length: request.samples }, (): number[] => []);
      for (const { position, x } of series.rows) {
        for (const draw of series.positions.get(position)!) draws[draw].push(x);
      }
      series.draws = draws.map((draw) => new Float64Array(draw).sort());
      series.spread = spreadOf(series, steps[s]);
    });

    const listed = firstSeries + ranges.length <= SUMMARY_SERIES ? sampled : [];
    const output = {
      readings: total(sampled, ({ index }) => index.count),
      seriesWithReadings: sampled.length,
      ids: ranges.map(({ series }) => series.id),
      series: listed.map(({ number, spread, rows }) => {
        const { metric, tags } = ranges[number - firstSeries].series;
        const sample = request.samples === 1 ? rows.map(({ t, v }) => ({ t, v })) : undefined;
        return { metric, tags, spread, sample };
      }),
    };
    return { output, detail: sampled };
  },

  async reduce(request, parts): Promise<ScoreInput[]> {
    const readings = total(parts, (part) => part.readings);
    if (request.top === 'all' && readings > LIMITS.rowsPerRun) {
      throw new InputError(
        `top "all" would give ${readings} rows, and the limit is ${LIMITS.rowsPerRun}. Select less, or give a number.`,
      );
    }
    const perShard = READINGS_PER_SHARD[request.top === 'all' ? 'all' : request.on];
    const shards =
      request.shards ??
      Math.min(Math.max(Math.ceil(readings / perShard), parts.length), LIMITS.shardsPerStage);
    const isScaled = total(parts, (part) => part.seriesWithReadings) > 1;
    const shares = readings > 0 ? evenSpans(readings, shards) : [{ start: 0, end: 0 }];
    return shares.map(({ start, end }, shard) => {
      let offset = 0;
      const spans = parts.map(({ readings: count }, part) => {
        const span = {
          part,
          start: Math.max(start - offset, 0),
          end: Math.min(end - offset, count),
        };
        offset += count;
        return span;
      });
      return {
        spans: spans.filter((span) => span.start < span.end),
        isScaled,
        parts: shard === 0 ? parts : undefined,
      };
    });
  },
};
