// A forest of grown trees, and its votes.
import { zeros } from './examples.js';

export const FULL_SHARE = 255;
export const LEAF = -1;

export interface Tree {
  features: Int32Array;
  /** Values up to this go left. */
  thresholds: Float64Array;
  /** Each node's left child. The right one follows it. */
  children: Int32Array;
  /** For each node, each class's share of its rows, out of 255. */
  shares: Uint8Array;
}

export interface Forest {
  trees: Tree[];
  classes: number;
  /** For each feature, what stands in for a missing value. */
  usual: Float64Array;
}

function childOf(tree: Tree, node: number, row: Float64Array, usual: Float64Array): number {
  const feature = tree.features[node];
  const value = Number.isNaN(row[feature]) ? usual[feature] : row[feature];
  return tree.children[node] + (value > tree.thresholds[node] ? 1 : 0);
}

/** Each class's mean share of the leaves that the row reaches. */
export function forestShares({ trees, classes, usual }: Forest, row: Float64Array): number[] {
  const shares = zeros(classes);
  for (const tree of trees) {
    let node = 0;
    while (tree.features[node] !== LEAF) node = childOf(tree, node, row, usual);
    for (let c = 0; c < classes; c++) shares[c] += tree.shares[node * classes + c];
  }
  return shares.map((share) => share / FULL_SHARE / trees.length);
}

/** How much each feature raised `label`'s share along the row's paths (Saabas 2014). */
export function forestCredits(forest: Forest, row: Float64Array, label: number): Float64Array {
  const { trees, classes, usual } = forest;
  const credits = new Float64Array(row.length);
  for (const tree of trees) {
    for (let node = 0; tree.features[node] !== LEAF;) {
      const child = childOf(tree, node, row, usual);
      credits[tree.features[node]] +=
        tree.shares[child * classes + label] - tree.shares[node * classes + label];
      node = child;
    }
  }
  return credits;
}
