// Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), grown on binned columns.
import { type BinnedColumn, binOf } from './bins.js';
import { zeros } from './examples.js';

const ROWS_PER_TREE = 20_000;
const FEATURE_SHARE = 0.25;
const MAX_DEPTH = 40;
/** A node with no more rows is not split, unless the whole table is small. */
const LEAF_ROWS = 10;
/** Rows of each class that a node looks at: to find a feature's range, and to judge a cut. */
const [PROBES, JUDGED_ROWS] = [16, 400];
const FULL_SHARE = 255;
const LEAF = -1;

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

interface Cut {
  feature: number;
  bin: number;
}

class Grower {
  private readonly features = [LEAF];
  private readonly thresholds = [0];
  private readonly children = [0];
  private readonly shares: number[][] = [];
  private readonly order: Int32Array;

  constructor(
    private readonly columns: BinnedColumn[],
    private readonly leafRows: number,
    private readonly random: () => number,
    private readonly chances?: number[],
  ) {
    this.order = Int32Array.from(columns.keys());
  }

  tree(byClass: Int32Array[]): Tree {
    this.grow(0, byClass, 0);
    return {
      features: Int32Array.from(this.features),
      thresholds: Float64Array.from(this.thresholds),
      children: Int32Array.from(this.children),
      shares: Uint8Array.from(this.shares.flat()),
    };
  }

  /** Rows stay grouped by class, so judging a cut is only counting, and shuffled, so the first are a sample. */
  private grow(node: number, byClass: Int32Array[], depth: number): void {
    const size = byClass.reduce((rows, { length }) => rows + length, 0);
    this.shares[node] = byClass.map(({ length }) => Math.round((FULL_SHARE * length) / size));
    const present = byClass.filter(({ length }) => length > 0);
    const cut =
      present.length > 1 &&
      size > this.leafRows &&
      depth < MAX_DEPTH &&
      this.bestCut(present, size);
    if (!cut) return;

    const { bins, edges } = this.columns[cut.feature];
    const left = this.features.push(LEAF, LEAF) - 2;
    this.thresholds.push(0, 0);
    this.children.push(0, 0);
    this.features[node] = cut.feature;
    this.thresholds[node] = edges[cut.bin];
    this.children[node] = left;
    const ends = byClass.map((rows) => partition(rows, bins, cut.bin));
    const [lower, upper] = [
      byClass.map((rows, c) => rows.subarray(0, ends[c])),
      byClass.map((rows, c) => rows.subarray(ends[c])),
    ];
    this.grow(left, lower, depth + 1);
    this.grow(left + 1, upper, depth + 1);
  }

  /** Of one random cut for each of some random features, the best by Gini impurity. */
  private bestCut(byClass: Int32Array[], size: number): Cut | undefined {
    const { order } = this;
    let tries = Math.ceil(Math.max(FEATURE_SHARE * order.length, Math.sqrt(order.length)));
    let best: Cut | undefined;
    let bestPurity = 0;
    for (let i = 0; i < order.length && tries > 0; i++) {
      const pick = i + Math.floor(this.random() * (order.length - i));
      const feature = order[pick];
      order[pick] = order[i];
      order[i] = feature;

      if (this.chances && this.random() > this.chances[feature]) continue;
      const bin = this.randomBin(this.columns[feature], byClass);
      if (bin < 0) continue;
      tries--;
      const purity = purityOf(byClass, size, this.columns[feature].bins, bin);
      if (purity <= bestPurity) continue;
      bestPurity = purity;
      best = { feature, bin };
    }
    return best;
  }

  /** Drawn evenly over the values, so that cuts fall anywhere in a gap. -1 if they seem constant. */
  private randomBin({ bins, edges }: BinnedColumn, byClass: Int32Array[]): number {
    let low = 255;
    let high = 0;
    for (const rows of byClass) {
      for (let i = Math.min(rows.length, PROBES) - 1; i >= 0; i--) {
        low = Math.min(low, bins[rows[i]]);
        high = Math.max(high, bins[rows[i]]);
      }
    }
    if (low === high) return -1;
    const value = edges[low] + this.random() * (edges[high - 1] - edges[low]);
    return Math.min(Math.max(binOf(edges, value), low), high - 1);
  }
}

/** 0 for a cut that seems to divide nothing. */
function purityOf(byClass: Int32Array[], size: number, bins: Uint8Array, bin: number): number {
  let above = 0;
  let aboveSquares = 0;
  let belowSquares = 0;
  for (let c = 0; c < byClass.length; c++) {
    const rows = byClass[c];
    const judged = Math.min(rows.length, JUDGED_ROWS);
    let count = 0;
    for (let i = 0; i < judged; i++) count += (bin - bins[rows[i]]) >>> 31;
    count = (count * rows.length) / judged;
    above += count;
    aboveSquares += count * count;
    belowSquares += (rows.length - count) ** 2;
  }
  return above > 0 && above < size ? aboveSquares / above + belowSquares / (size - above) : 0;
}

/** Moves the rows up to `bin` to the front, and returns how many they are. */
function partition(rows: Int32Array, bins: Uint8Array, bin: number): number {
  let end = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    rows[i] = rows[end];
    rows[end] = row;
    end += 1 - ((bin - bins[row]) >>> 31);
  }
  return end;
}

/**
 * Grows on rows drawn from each class with replacement. With `evenness` 0 the classes keep their
 * shares, and with 1 they get equal ones. `chances` are each feature's of being tried at a node.
 */
export function growTree(
  columns: BinnedColumn[],
  byClass: Int32Array[],
  evenness: number,
  random: () => number,
  chances?: number[],
): Tree {
  const weights = byClass.map(({ length }) => length && length ** (1 - evenness));
  const size = Math.min(
    byClass.reduce((rows, { length }) => rows + length, 0),
    ROWS_PER_TREE,
  );
  const scale = size / weights.reduce((a, b) => a + b);
  const drawn = byClass.map((rows, c) =>
    new Int32Array(Math.ceil(scale * weights[c])).map(
      () => rows[Math.floor(random() * rows.length)],
    ),
  );
  const leafRows = Math.min(Math.max(size / 100, 2), LEAF_ROWS);
  return new Grower(columns, leafRows, random, chances).tree(drawn);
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
