// Values as bytes, which trees grow on several times faster than on floats.
import type { Examples } from './examples.js';

const EDGES = 255;
const SAMPLED = 2048;
const ROWS_IN_CACHE = 1024;

export interface Binned {
  /** For each feature, rising. A value's bin is the number of edges below it. */
  edges: Float64Array[];
  /** Row after row. Most of a tree's nodes have few rows, which then stay in the cache. */
  bins: Uint8Array;
  /** For each feature, what stands in for a missing value. */
  usual: Float64Array;
}

export function binOf(edges: Float64Array, value: number): number {
  let bin = 0;
  // Arithmetic in place of a branch that could not be predicted.
  for (let stride = 128; stride > 0; stride >>= 1)
    bin += stride * Number(edges[bin + stride - 1] < value);
  return bin;
}

function sortedSample(column: ArrayLike<number>, rows: Int32Array): Float64Array {
  const size = Math.min(rows.length, SAMPLED);
  const sample = new Float64Array(size);
  for (let i = 0; i < size; i++) sample[i] = column[rows[Math.floor((i * rows.length) / size)]];
  return sample.filter((value) => !Number.isNaN(value)).sort();
}

/** Half of the edges follow the values' ranks. The rest are evenly spaced, to reach into gaps and tails. */
function edgesOf(column: ArrayLike<number>, sorted: Float64Array): Float64Array {
  let low = Infinity;
  let high = -Infinity;
  for (let i = 0; i < column.length; i++) {
    if (column[i] < low) low = column[i];
    if (column[i] > high) high = column[i];
  }
  const edges = new Set<number>();
  for (let i = 1; i <= EDGES / 2 && low < high; i++) {
    const share = i / Math.ceil(EDGES / 2);
    edges.add(low + share * (high - low));
    const above = Math.floor(share * sorted.length);
    if (above > 0) edges.add((sorted[above - 1] + sorted[above]) / 2);
  }
  const padded = new Float64Array(EDGES).fill(Infinity);
  padded.set([...edges]);
  return padded.sort();
}

/** A missing value is taken to be the median of the `ordinary` rows. */
export function binExamples({ columns, labels }: Examples, ordinary: Int32Array): Binned {
  const all = Int32Array.from(labels.keys());
  const edges = columns.map((column) => edgesOf(column, sortedSample(column, all)));
  const usual = Float64Array.from(columns, (column) => {
    const typical = sortedSample(column, ordinary.length > 0 ? ordinary : all);
    return typical[typical.length >> 1] ?? 0;
  });
  const bins = new Uint8Array(labels.length * columns.length);
  for (let start = 0; start < labels.length; start += ROWS_IN_CACHE) {
    const end = Math.min(start + ROWS_IN_CACHE, labels.length);
    columns.forEach((column, f) => {
      const [own, missing, width] = [edges[f], usual[f], columns.length];
      for (let row = start; row < end; row++)
        bins[row * width + f] = binOf(own, Number.isNaN(column[row]) ? missing : column[row]);
    });
  }
  return { edges, bins, usual };
}

/** A row that every tree sends the same way as the one that was binned. */
export function readBinnedRow({ edges, bins }: Binned, at: number, row: Float64Array): void {
  for (let f = 0; f < row.length; f++) {
    const bin = bins[at * row.length + f];
    row[f] = bin < EDGES ? edges[f][bin] : Infinity;
  }
}
