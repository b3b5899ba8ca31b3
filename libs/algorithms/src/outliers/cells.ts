// Distance-based outliers in one dimension, from a summary that merges and stays small.
import { difference } from '../statistics.js';

/** The lower edge of a value's cell. Widths are powers of two, so this is exact and cells nest. */
function edgeOf(x: number, width: number): number {
  const cell = Math.floor(x / width);
  return Number.isFinite(cell) ? cell * width : x;
}

/** The widest cells that leave a value within `distance` of all in the cells next to its own. */
export function cellWidthFor(distance: number): number {
  const width = 2 ** Math.round(Math.log2(distance / 2));
  return width > distance / 2 ? width / 2 : width;
}

const cellEnd = (sorted: Float64Array, start: number, width: number) => {
  const edge = edgeOf(sorted[start], width);
  let end = start + 1;
  while (end < sorted.length && edgeOf(sorted[end], width) === edge) end++;
  return end;
};

/**
 * Keeps the `keep` lowest and highest values of each cell. No other is among the `keep` nearest to
 * a value outside the cell, and each has that many within the cell's width. At a width of 0, each
 * distinct value is a cell. Cells widen when over `room` values would be kept.
 */
export class Cells {
  private values = new Float64Array(0);
  private length = 0;

  constructor(
    private readonly keep: number,
    private readonly room: number,
    public width = 0,
  ) {}

  /** `width` is that of the cells that these values were kept from, if any. */
  add(values: Float64Array, width = 0): void {
    this.width = Math.max(this.width, width);
    if (this.length + values.length > this.values.length) {
      const kept = this.sorted();
      this.values = new Float64Array(2 * kept.length + values.length);
      this.values.set(kept);
    }
    this.values.set(values, this.length);
    this.length += values.length;
  }

  /** A view, good until the next `add`. */
  sorted(): Float64Array {
    const all = this.values.subarray(0, this.length).sort();
    this.thin();
    while (this.length > this.room) {
      // Half of the values lie between the quartiles, so their mean gap is a fair place to start.
      const gap = difference(all[(3 * this.length) >> 2], all[this.length >> 2]) / this.length;
      this.width = Math.max(2 * this.width, cellWidthFor(gap), Number.MIN_VALUE);
      this.thin();
    }
    return all.subarray(0, this.length);
  }

  private thin(): void {
    const { keep, width } = this;
    const all = this.values.subarray(0, this.length);
    this.length = 0;
    for (let start = 0; start < all.length;) {
      const end = cellEnd(all, start, width);
      for (let i = start; i < end; i++)
        if (i < start + keep || i >= end - keep) all[this.length++] = all[i];
      start = end;
    }
  }
}

/** Each value's distance to its `k`th nearest other (Ramaswamy et al. 2000). Needs over `k` values. */
export function kthDistances(sorted: Float64Array, k: number): Float64Array {
  // A value and its k nearest are k + 1 neighbours in the order, and that window only moves up.
  let low = 0;
  return sorted.map((x, i) => {
    low = Math.max(low, i - k);
    while (low < i && low + k + 1 < sorted.length && sorted[low + k + 1] - x <= x - sorted[low])
      low++;
    return Math.max(difference(x, sorted[low]), difference(sorted[low + k], x));
  });
}

/**
 * Knorr and Ng's (1998) outliers have at most `most` values within `distance`, themselves included.
 * Gives that number for each outlier, and 0 for the rest. `sorted` may come from `Cells` of
 * `cellWidthFor(distance)` that keep `most + 1`.
 */
export function sparseCounts(sorted: Float64Array, most: number, distance: number): Float64Array {
  const width = cellWidthFor(distance);
  const counts = new Float64Array(sorted.length);
  const adjoins = (a: number, b: number) =>
    edgeOf(sorted[b], width) - edgeOf(sorted[a], width) <= width;
  for (let before = 0, start = 0; start < sorted.length;) {
    const end = cellEnd(sorted, start, width);
    const low = adjoins(before, start) ? before : start;
    const high = end < sorted.length && adjoins(start, end) ? cellEnd(sorted, end, width) : end;
    // A cell that is crowded, with the two beside it, has no outliers. Elsewhere, look farther.
    for (let i = start; i < end && high - low <= most; i++) {
      let [first, last] = [low, high - 1];
      while (last - first < most && sorted[i] - sorted[first - 1] <= distance) first--;
      while (last - first < most && sorted[last + 1] - sorted[i] <= distance) last++;
      if (last - first < most) counts[i] = last - first + 1;
    }
    [before, start] = [start, end];
  }
  return counts;
}
