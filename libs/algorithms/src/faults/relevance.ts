// Which features to favour. In a few incidents, any slowly drifting metric tells the classes apart
// by luck, and a tree that splits on it fails later. Such a metric also wanders within each class.
import type { Binned } from './bins.js';

const SHARPNESS = 3;
const LEAST_CHANCE = 0.02;

/** For each feature, the sum of these rows' bins. Their squares are added to `squares`. */
function sumBins({ bins }: Binned, rows: Int32Array, squares: Float64Array): Float64Array {
  const sums = new Float64Array(squares.length);
  for (let i = 0; i < rows.length; i++) {
    for (let f = 0, at = rows[i] * sums.length; f < sums.length; f++, at++) {
      sums[f] += bins[at];
      squares[f] += bins[at] * bins[at];
    }
  }
  return sums;
}

/** For each feature, the share of its bins' variance that lies between the classes. */
function explainedShares(binned: Binned, byClass: Int32Array[]): number[] {
  const squares = new Float64Array(binned.edges.length);
  const sums = byClass.map((rows) => sumBins(binned, rows, squares));
  return binned.edges.map((_, f) => {
    let [count, total, between] = [0, 0, 0];
    byClass.forEach(({ length }, c) => {
      count += length;
      total += sums[c][f];
      between += sums[c][f] && sums[c][f] ** 2 / length;
    });
    const common = (total * total) / count;
    return (between - common) / (squares[f] - common + 1e-9);
  });
}

/** Each feature's chance of being tried: 1 for the one that follows the classes most closely. */
export function featureChances(binned: Binned, byClass: Int32Array[]): number[] {
  const shares = explainedShares(binned, byClass);
  const best = Math.max(...shares);
  return shares.map((share) =>
    best > 0 ? Math.max((share / best) ** SHARPNESS, LEAST_CHANCE) : 1,
  );
}
