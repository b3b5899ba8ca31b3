// The first stage of a ranking: draw each series' samples, then plan the scoring.
import {
  RESIDUAL_REACH,
  SampleScorer,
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
  type Readings,
  firstAtOrAfter,
  keyOf,
} from '#domain';
import { type Catalog, type Stage, evenSpans, total } from '../analysis.js';
import { type SeriesIndex, indexSeries, readWindows, widen } from '../series-index.js';

/** Bounds a part's samples to some tens of megabytes. */
const SAMPLED_ROWS_PER_PART = 100_000;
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
  /** The scored quantity of each draw's rows: the draws end to end, each sorted. */
  draws: Float64Array;
  /** The sampled rows in time order. Only here is it known which draws hold each, so they are scored here. */
  rows: Record<'position' | 't' | 'v' | 'score', Float64Array>;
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
  const ordered = await catalog.select(request.select, request);
  const rowsEach = Math.max(request.samples * request.sampleSize, 100);
  const parts = Math.max(
    Math.ceil((ordered.length * rowsEach) / SAMPLED_ROWS_PER_PART),
    request.shards ?? 1,
  );
  if (parts > LIMITS.shardsPerStage) {
    throw new InputError(
      `${ordered.length} series with ${rowsEach} sampled readings each would need over ${LIMITS.shardsPerStage} shards. Select less, or sample less.`,
    );
  }
  return evenSpans(ordered.length, parts).map(({ start, end }) => ({
    firstSeries: start,
    ranges: ordered.slice(start, end),
  }));
}

/** One series while its sampled rows are being read. */
class Sampler {
  /** Each draw's positions, and all of them together without repeats. All are sorted. */
  private readonly draws: Float64Array[];
  readonly positions: Float64Array;
  private readonly t: number[] = [];
  private readonly v: number[] = [];
  private readonly xs: number[] = [];
  private readonly steps: number[] = [];

  constructor(
    private readonly request: RankRequest,
    readonly series: SeriesName,
    private readonly number: number,
    readonly index: SeriesIndex,
  ) {
    const random = seededRandom(`${request.seed} ${keyOf(series)}`);
    const drawn = Array.from({ length: request.samples }, () =>
      samplePositions(index.count, request.sampleSize, random),
    );
    this.draws = drawn.map((draw) => new Float64Array(draw).sort());
    this.positions = new Float64Array(new Set(drawn.flat())).sort();
  }

  /** Takes the next sampled row, which is at `at` among its neighbours. */
  add({ t, v }: Readings, at: number): void {
    this.t.push(t[at]);
    this.v.push(v[at]);
    this.xs.push(this.request.on === 'residual' ? residualAt(v, at) : v[at]);
    if (at > 0) this.steps.push(Math.abs(difference(v[at], v[at - 1])));
  }

  finish(): SampledSeries {
    const { number, index, positions, xs } = this;
    const size = this.draws[0].length;
    const draws = new Float64Array(size * this.draws.length);
    this.draws.forEach((draw, d) => {
      for (let i = 0; i < size; i++) draws[d * size + i] = xs[firstAtOrAfter(positions, draw[i])];
      draws.subarray(d * size, (d + 1) * size).sort();
    });
    const scorer = new SampleScorer(splitDraws(this.request, draws));
    const next = this.draws.map(() => 0);
    const score = positions.map((position, i) =>
      scorer.score(xs[i], (d) => this.draws[d][next[d]] === position && ++next[d] > 0),
    );
    const rows = {
      position: positions,
      t: new Float64Array(this.t),
      v: new Float64Array(this.v),
      score,
    };
    return { number, index, draws, rows, spread: this.spread() };
  }

  /** Never 0, and never NaN. */
  private spread(): number {
    // A smooth series has almost no residuals, so its usual step is the finest scale that means much.
    const spread = Math.max(robustSpread(this.xs), this.steps.length > 0 ? median(this.steps) : 0);
    if (spread > 0) return Math.min(spread, Number.MAX_VALUE);
    // The sample is flat. Let a hundredth of the series' level stand in, so that units still cancel.
    return Math.abs(this.v[0]) / 100 || 1;
  }
}

export function splitDraws({ samples }: RankRequest, draws: Float64Array): Float64Array[] {
  const size = draws.length / samples;
  return Array.from({ length: samples }, (_, d) => draws.subarray(d * size, (d + 1) * size));
}

function* windowsOf(request: RankRequest, samplers: Sampler[]) {
  for (const sampler of samplers) {
    for (const position of sampler.positions) {
      const { index, start, end } = widen(
        { index: sampler.index, start: position, end: position + 1 },
        reachOf(request),
      );
      yield { index, start, end, sampler, at: position - start };
    }
  }
}

export const sampleStage: Stage<RankRequest, SampleInput, SampleOutput> = {
  async map(request, { firstSeries, ranges }, context) {
    const samplers = (await indexSeries(context, ranges)).flatMap((index, i) =>
      index.count > 0 ? [new Sampler(request, ranges[i].series, firstSeries + i, index)] : [],
    );
    for await (const page of readWindows(context, windowsOf(request, samplers))) {
      for (const [{ sampler, at }, readings] of page) sampler.add(readings, at);
    }
    const sampled = samplers.map((sampler) => sampler.finish());

    const listed = firstSeries + ranges.length <= SUMMARY_SERIES ? sampled : [];
    const output = {
      readings: total(sampled, ({ index }) => index.count),
      seriesWithReadings: sampled.length,
      ids: ranges.map(({ series }) => series.id),
      series: listed.map(({ spread, rows }, s) => {
        const { metric, tags } = samplers[s].series;
        const sample =
          request.samples === 1 ? Array.from(rows.t, (t, i) => ({ t, v: rows.v[i] })) : undefined;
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
    // Each shard hands its own best rows to the merge.
    if (request.top !== 'all' && Math.min(readings, request.top * shards) > LIMITS.rowsPerRun) {
      throw new InputError(
        `top ${request.top} in each of ${shards} shards is over the limit of ${LIMITS.rowsPerRun} rows. Ask for fewer rows or shards.`,
      );
    }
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
