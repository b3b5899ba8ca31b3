import type { SeriesKey } from './series.js';

/** Readings on their way in, as columns in arrival order. Every parser fills one. */
export class Batch {
  readonly series: SeriesKey[] = [];
  /** For each reading, its series' position in `series`. */
  index: Uint32Array;
  /** Whole epoch milliseconds between `MIN_TIME` and `MAX_TIME`. */
  t: Float64Array;
  /** Finite values. */
  v: Float64Array;
  length = 0;

  constructor(capacity = 1024) {
    this.index = new Uint32Array(capacity);
    this.t = new Float64Array(capacity);
    this.v = new Float64Array(capacity);
  }

  /** Returns the index to give to `add`. */
  addSeries(series: SeriesKey): number {
    return this.series.push(series) - 1;
  }

  add(index: number, t: number, v: number): void {
    if (this.length === this.t.length) this.grow();
    this.index[this.length] = index;
    this.t[this.length] = t;
    this.v[this.length++] = v;
  }

  private grow(): void {
    const larger = new Batch(2 * this.length + 1);
    larger.index.set(this.index);
    larger.t.set(this.t);
    larger.v.set(this.v);
    ({ index: this.index, t: this.t, v: this.v } = larger);
  }
}
