// Scoring one series' readings against its samples.
import { SampleScorer, Sieve, type Stretch, RESIDUAL_REACH, residuals } from '#algorithms';
import {
  type RankRequest,
  type Readings,
  allocateReadings,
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
import { type StoredWindow, blocksIn, widen } from '../series-index.js';
import { type Haul, limitOf } from './result.js';
import { type SampledSeries, splitDraws } from './sampler.js';
import { cutsIn } from './spans.js';
import { TopRows } from './top-rows.js';

/** Below this many readings, a sieve takes longer to fill than it saves. */
const WORTH_SIEVING = 2048;

// A piece is scored without a pause, so all shards of a process can share these.
const sieve = new Sieve();
const room = { ...allocateReadings(2 * SCREEN_READINGS), xs: new Float64Array(SCREEN_READINGS) };

/** Holds until the next call. */
export const decodeForNow = (stored: StoredWindow): Readings => ({
  t: stored.column('t', room.t),
  v: stored.column('v', room.v),
});

/** Readings that are scored in one go. The window also takes in those around them. */
export interface Piece extends ScreenWindow {
  series: SampledSeries;
  scorer: SampleScorer;
  firstTime: number;
  /** No unsampled reading of the piece scores more. */
  bound: number;
}

export const reachOf = (request: RankRequest) => (ranksResiduals(request) ? RESIDUAL_REACH : 0);

/** Only then is a piece a block, whose range of values bounds its scores. */
export const skipsBlocks = (request: RankRequest) =>
  reachOf(request) === 0 && !seeksFindings(request);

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

  /** Most pieces place no row, and then their times are not decoded. */
  score(piece: Piece, stored: StoredWindow): void {
    if (seeksFindings(this.request)) return this.screen(piece, decodeForNow(stored));
    let t: Float64Array | undefined;
    this.rank(piece, stored.column('v', room.v), () => (t ??= stored.column('t', room.t)));
  }

  /** Ranks a piece and notes its findings. */
  screen(piece: Piece, readings: Readings): void {
    this.rank(piece, readings.v, () => readings.t);
    this.fragments.add(jumpsIn(piece.series.number, piece, readings));
    this.fragments.add(frozenIn(piece.series.number, piece, readings));
  }

  private rank(piece: Piece, v: Float64Array, times: () => Float64Array): void {
    const { request, top } = this;
    const { series, scorer, own } = piece;
    const { position } = series.rows;
    const [skipped, stop] = [own.start - piece.start, own.end - piece.start];
    const xs = ranksResiduals(request)
      ? residuals(v, skipped, stop, room.xs)
      : v.subarray(skipped, stop);
    const sieves = series.index.count >= WORTH_SIEVING;
    const [quietLow, quietHigh] = scorer.coreRange(top.threshold);
    // Where many rows tie with the last, as in a flat series, they mostly repeat one value.
    let [scored, score] = [NaN, 0];
    for (let i = 0; i < xs.length; i++) {
      if (
        sieves &&
        xs[i] !== scored &&
        (i = sieve.next(scorer, top.threshold, xs, i)) === xs.length
      )
        break;
      if (xs[i] >= quietLow && xs[i] <= quietHigh) continue;
      if (xs[i] !== scored) score = scorer.score((scored = xs[i]));
      if (score < top.threshold) continue;
      const t = times()[skipped + i];
      if (
        top.admits(score, t) &&
        position[firstAtOrAfter(position, own.start + i)] !== own.start + i
      )
        top.offer(series.number, t, v[skipped + i], score);
    }
    top.tighten();
  }

  take({ rows, fragments }: Haul): void {
    rows.t.forEach((t, i) => this.top.offer(rows.series[i], t, rows.v[i], rows.score[i]));
    this.fragments.add(fragments);
  }

  haul(): Haul {
    return { rows: this.top.sorted(), fragments: this.fragments.best() };
  }
}
