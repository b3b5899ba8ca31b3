// Which features to favour. In a few incidents, any slowly drifting metric tells the classes apart
// by luck, and a tree that splits on it fails later. Such a metric also wanders within each class.
import type { BinnedColumn } from './bins.js';

const SHARPNESS = 3;
const LEAST_CHANCE = 0.02;

/** The share of the bins' variance that lies between the classes. */
function explainedShare(bins: Uint8Array, byClass: Int32Array[]): number {
  let [count, total, squares, between] = [0, 0, 0, 0];
  for (const rows of byClass) {
    let own = 0;
    for (let i = 0; i < rows.length; i++) {
      own += bins[rows[i]];
      squares += bins[rows[i]] ** 2;
    }
    count += rows.length;
    total += own;
    between += own && (own * own) / rows.length;
  }
  const common = (total * total) / count;
  return (between - common) / (squares - common + 1e-9);
}

/** Each feature's chance of being tried: 1 for the one that follows the classes most closely. */
export function featureChances(columns: BinnedColumn[], byClass: Int32Array[]): number[] {
  const shares = columns.map(({ bins }) => explainedShare(bins, byClass));
  const best = Math.max(...shares);
  return shares.map((share) =>
    best > 0 ? Math.max((share / best) ** SHARPNESS, LEAST_CHANCE) : 1,
  );
}
