// Scoring one series' readings against its samples.
import { SampleScorer, type Stretch, RESIDUAL_REACH, residuals } from '#algorithms';
import {
  type RankRequest,
  type Readings,
  firstAtOrAfter,
  ranksResiduals,
  seeksFindings,
} from '#domain';
import { Fragments } from '../outliers/fragments.js';
import {
  SCREEN_READINGS,
  type ScreenWindow,
  frozenIn,
  jumpsIn,
  screenWindow,
} from '../outliers/screen.js';
import { blocksIn, widen } from '../series-index.js';
import { type Haul, limitOf } from './result.js';
import { type SampledSeries, splitDraws } from './sampler.js';
import { cutsIn } from './spans.js';
import { TopRows } from './top-rows.js';

/** Below this many readings, finding the widest range that needs no scoring costs more than it saves. */
const WORTH_PRUNING = 256;

/** Readings that are scored in one go. The window also takes in those around them. */
export interface Piece extends ScreenWindow {
  series: SampledSeries;
  scorer: SampleScorer;
  firstTime: number;
  /** No unsampled reading of the piece scores more. */
  bound: number;
}

export const reachOf = (request: RankRequest) => (ranksResiduals(request) ? RESIDUAL_REACH : 0);

/** A shard's best rows and its findings. */
export class Scoring {
  readonly top: TopRows;
  private readonly fragments = new Fragments();

  constructor(private readonly request: RankRequest) {
    this.top = new TopRows(limitOf(request));
  }

  /** Offers the sampled rows, which are already known, and returns the pieces that hold the rest. */
  plan(series: SampledSeries, share: Stretch, isScaled: boolean): Piece[] {
    const { request, top } = this;
    const { start, end } = share;
    const { index } = series;
    const scorer = new SampleScorer(
      splitDraws(request, series.draws),
      isScaled ? series.spread : 1,
    );
    const { position, t, v, score } = series.rows;
    for (let i = firstAtOrAfter(position, start); i < position.length && position[i] < end; i++) {
      top.offer(series.number, t[i], v[i], scorer.scale(score[i]));
    }
    const piece = (window: Stretch, own: Stretch, firstTime = -Infinity, bound = Infinity) => ({
      index,
      start: window.start,
      end: window.end,
      own,
      series,
      scorer,
      firstTime,
      bound,
    });
    if (seeksFindings(request)) {
      const cuts = [...cutsIn(share, SCREEN_READINGS, index.count)];
      return cuts.map((own) => piece(screenWindow(index, own), own));
    }
    const reach = reachOf(request);
    return blocksIn(index, start, end).map((block) => {
      const own = {
        index,
        start: Math.max(block.start, start),
        end: Math.min(block.start + block.count, end),
      };
      const bound = reach === 0 ? scorer.bound(block.min, block.max) : Infinity;
      return piece(widen(own, reach), own, block.first, bound);
    });
  }

  score(piece: Piece, readings: Readings): void {
    const { request, top } = this;
    const { series, scorer, own } = piece;
    const { t, v } = readings;
    const [skipped, stop] = [own.start - piece.start, own.end - piece.start];
    const xs = ranksResiduals(request) ? residuals(v, skipped, stop) : v.subarray(skipped, stop);
    let [quietLow, quietHigh] = scorer.coreRange(top.threshold);
    if (xs.length >= WORTH_PRUNING) {
      let [low, high] = [xs[0], xs[0]];
      for (let i = 1; i < xs.length; i++) {
        if (xs[i] < low) low = xs[i];
        if (xs[i] > high) high = xs[i];
      }
      [quietLow, quietHigh] = scorer.quietRange(low, high, top.threshold);
    }
    for (let i = 0; i < xs.length; i++) {
      if (xs[i] >= quietLow && xs[i] <= quietHigh) continue;
      const score = scorer.score(xs[i]);
      if (!top.admits(score, t[skipped + i])) continue;
      const { position } = series.rows;
      if (position[firstAtOrAfter(position, own.start + i)] !== own.start + i) {
        top.offer(series.number, t[skipped + i], v[skipped + i], score);
      }
    }

    top.tighten();
    if (!seeksFindings(request)) return;
    this.fragments.add(jumpsIn(series.number, piece, readings));
    this.fragments.add(frozenIn(series.number, piece, readings));
  }

  take({ rows, fragments }: Haul): void {
    rows.t.forEach((t, i) => this.top.offer(rows.series[i], t, rows.v[i], rows.score[i]));
    this.fragments.add(fragments);
  }

  haul(): Haul {
    return { rows: this.top.sorted(), fragments: this.fragments.best() };
  }
}
