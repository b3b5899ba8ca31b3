import type { SampleScorer } from './sampling.js';

const SLOTS = 4096;
/** A cell is about this share of the distance that reaches the threshold. */
const CELL = 1 / 8;
/** Covers the rounding of a value so small that its cell number underflows. */
const OVERLAP = 1e-9;

/**
 * Passes over values that score under a threshold, without scoring them. It cuts the number line
 * into cells and remembers each one's bound, so it is as quick for any spread of values.
 */
export class Sieve {
  private readonly cells = new Float64Array(SLOTS);
  private readonly bounds = new Float64Array(SLOTS);
  private scorer: SampleScorer | undefined;
  /** Cells to a unit. A power of two, so that their edges are exact. */
  private density = 0;

  /** The first position from `start` on whose value may score `threshold` or more, or the length. */
  next(scorer: SampleScorer, threshold: number, xs: Float64Array, start: number): number {
    if (!(threshold > 0)) return start;
    const width = CELL * threshold * scorer.spread;
    const fit = width * this.density;
    if (scorer !== this.scorer || fit > 4 || fit < 1 / 4) {
      this.scorer = scorer;
      this.density = 2 ** -Math.round(Math.log2(width));
      this.cells.fill(NaN);
    }
    const { cells, bounds, density } = this;
    for (let at = start; (at = this.pastKnown(xs, at, threshold)) < xs.length;) {
      const cell = Math.floor(xs[at] * density);
      const slot = cell & (SLOTS - 1);
      if (cells[slot] === cell || !Number.isFinite(cell)) return at;
      cells[slot] = cell;
      bounds[slot] = scorer.bound((cell - OVERLAP) / density, (cell + 1) / density);
    }
    return xs.length;
  }

  /** Nearly all the time goes here, and a call inside this loop would slow it. */
  private pastKnown(xs: Float64Array, start: number, threshold: number): number {
    const { cells, bounds, density } = this;
    let at = start;
    for (; at < xs.length; at++) {
      const cell = Math.floor(xs[at] * density);
      const slot = cell & (SLOTS - 1);
      if (cells[slot] !== cell || !(bounds[slot] < threshold)) break;
    }
    return at;
  }
}
