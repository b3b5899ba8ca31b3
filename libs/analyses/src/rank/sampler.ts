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
  rows: Record<'position' | 't' | 'v' | 'score', number[]>;
  spread: number;
}

const marks = new Uint8Array(2 ** 14);

/** Sorts different whole numbers below `limit`. Those of a short series are quicker to tick off. */
function sortDistinct(numbers: Float64Array, limit: number): void {
  if (limit > Math.min(marks.length, 16 * numbers.length)) {
    numbers.sort();
    return;
  }
  for (const n of numbers) marks[n] = 1;
  for (let n = 0, at = 0; at < numbers.length; n++) {
    numbers[at] = n;
    at += marks[n];
    marks[n] = 0;
  }
}

/** One series while its sampled rows are being read. */
export class Sampler {
  /** The sampled rows' positions, rising, without repeats. */
  readonly positions: number[] = [];
  /** Every draw's rows in order, each as its position times the number of draws, plus its draw. */
  private readonly picks: Float64Array;
  private readonly isResidual: boolean;
  private readonly t: number[] = [];
  private readonly v: number[] = [];
  private readonly xs: number[] = [];
  private readonly steps: number[] = [];

  constructor(
    private readonly request: RankRequest,
    series: SeriesName,
    private readonly number: number,
    readonly index: SeriesIndex,
  ) {
    const { samples, sampleSize, seed } = request;
    const random = seededRandom(`${seed} ${keyOf(series)}`);
    this.isResidual = ranksResiduals(request);
    this.picks = new Float64Array(samples * Math.min(sampleSize, index.count));
    for (let draw = 0, at = 0; draw < samples; draw++) {
      for (const position of samplePositions(index.count, sampleSize, random))
        this.picks[at++] = position * samples + draw;
    }
    sortDistinct(this.picks, samples * index.count);
    for (let at = 0, last = -1; at < this.picks.length; at++) {
      const position = Math.floor(this.picks[at] / samples);
      if (position !== last) this.positions.push((last = position));
    }
  }

  /** Takes the next sampled row, which is at `at` among its neighbours. */
  add({ t, v }: Readings, at: number): void {
    this.t.push(t[at]);
    this.v.push(v[at]);
    this.xs.push(this.isResidual ? residualAt(v, at) : v[at]);
    if (at > 0 && this.isResidual) this.steps.push(Math.abs(difference(v[at], v[at - 1])));
  }

  /** Rows whose scaled score is surely under `threshold` are not scored, and get 0. */
  finish(threshold = -Infinity): SampledSeries {
    const { number, index, positions, picks, t, v, xs } = this;
    const { samples } = this.request;
    const draws = new Float64Array(picks.length);
    const split = splitDraws(this.request, draws);
    const filled = split.map(() => 0);
    for (let at = 0, row = 0; at < picks.length; at++) {
      if (picks[at] >= (positions[row] + 1) * samples) row++;
      const draw = picks[at] - positions[row] * samples;
      split[draw][filled[draw]++] = xs[row];
    }
    for (const draw of split) draw.sort();

    const spread = scoringSpread(xs, this.steps, v[0]);
    const scorer = new SampleScorer(split);
    const [low, high] = scorer.coreRange(threshold * spread);
    const score = positions.map((position, row) => {
      if (xs[row] >= low && xs[row] <= high) return 0;
      let at = firstAtOrAfter(picks, position * samples);
      return scorer.score(xs[row], (draw) => picks[at] === position * samples + draw && ++at > 0);
    });
    return { number, index, draws, rows: { position: positions, t, v, score }, spread };
  }
}

export function splitDraws({ samples }: RankRequest, draws: Float64Array): Float64Array[] {
  const size = draws.length / samples;
  const split = [];
  for (let at = 0; at < draws.length; at += size) split.push(draws.subarray(at, at + size));
  return split;
}
