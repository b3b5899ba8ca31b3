// One series' samples.
import {
  SampleScorer,
  difference,
  residualAt,
  samplePositions,
  scoringSpread,
  seededRandom,
} from '#algorithms';
import {
  type RankRequest,
  type Readings,
  type SeriesName,
  firstAtOrAfter,
  keyOf,
  ranksResiduals,
} from '#domain';
import type { SeriesIndex } from '../series-index.js';

export interface SampledSeries {
  number: number;
  index: SeriesIndex;
  /** The scored quantity of each draw's rows: the draws end to end, each sorted. */
  draws: Float64Array;
  /** The sampled rows in time order. Only here is it known which draws hold each, so they are scored here. */
  rows: Record<'position' | 't' | 'v' | 'score', Float64Array>;
  spread: number;
}

/** One series while its sampled rows are being read. */
export class Sampler {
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
    this.xs.push(ranksResiduals(this.request) ? residualAt(v, at) : v[at]);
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
    return { number, index, draws, rows, spread: scoringSpread(xs, this.steps, this.v[0]) };
  }
}

export function splitDraws({ samples }: RankRequest, draws: Float64Array): Float64Array[] {
  const size = draws.length / samples;
  return Array.from({ length: samples }, (_, d) => draws.subarray(d * size, (d + 1) * size));
}
