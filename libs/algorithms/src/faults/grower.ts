// Grows extremely randomised trees (Geurts, Ernst and Wehenkel 2006) on binned rows.
import { type Binned, binOf } from './bins.js';
import { sum } from './examples.js';
import { FULL_SHARE, LEAF, type Tree } from './forest.js';

const ROWS_PER_TREE = 20_000;
const FEATURE_SHARE = 0.25;
const MAX_DEPTH = 40;
/** A node with no more rows is not split, unless the whole table is small. */
const LEAF_ROWS = 10;
/** Rows of each class that a node looks at: to find a feature's range, and to judge a cut. */
const PROBES = 16;
const JUDGED_ROWS = 400;

class Grower {
  private readonly features = [LEAF];
  private readonly thresholds = [0];
  private readonly children = [0];
  private readonly shares: number[] = [];
  private readonly order: Int32Array;
  private readonly classes: number;
  /**
   * Where each drawn row starts in `bins`. Rows stay grouped by class, so judging a cut is only
   * counting, and shuffled, so the first are a sample.
   */
  private readonly rows: Int32Array;
  /** For each depth and then each class, where the node's rows start and end in `rows`. */
  private readonly starts: Int32Array[];
  private readonly ends: Int32Array[];
  /** The current node's first few rows of each class. */
  private readonly probes: Int32Array;
  private readonly leafRows: number;
  private bestBin = 0;

  constructor(
    private readonly binned: Binned,
    byClass: Int32Array[],
    draws: number[],
    leafRows: number,
    private readonly random: () => number,
    private readonly chances?: number[],
  ) {
    const levels = () => Array.from({ length: MAX_DEPTH + 1 }, () => new Int32Array(draws.length));
    this.leafRows = leafRows;
    this.classes = draws.length;
    this.order = Int32Array.from(binned.edges.keys());
    this.probes = new Int32Array(PROBES * draws.length);
    this.rows = new Int32Array(sum(draws));
    [this.starts, this.ends] = [levels(), levels()];
    let at = 0;
    byClass.forEach((own, c) => {
      this.starts[0][c] = at;
      this.ends[0][c] = at + draws[c];
      while (at < this.ends[0][c])
        this.rows[at++] = own[Math.floor(random() * own.length)] * this.order.length;
    });
  }

  tree(): Tree {
    this.addShares(this.starts[0], this.ends[0]);
    this.grow(0, 0);
    return {
      features: new Int32Array(this.features),
      thresholds: new Float64Array(this.thresholds),
      children: new Int32Array(this.children),
      shares: new Uint8Array(this.shares),
    };
  }

  private addShares(starts: Int32Array, ends: Int32Array): void {
    const size = sum(ends) - sum(starts);
    for (let c = 0; c < this.classes; c++)
      this.shares.push(Math.round((FULL_SHARE * (ends[c] - starts[c])) / size));
  }

  private grow(node: number, depth: number): void {
    const starts = this.starts[depth];
    const ends = this.ends[depth];
    const feature = depth < MAX_DEPTH ? this.bestCut(starts, ends) : LEAF;
    if (feature === LEAF) return;

    const left = this.features.push(LEAF, LEAF) - 2;
    this.thresholds.push(0, 0);
    this.children.push(0, 0);
    this.features[node] = feature;
    this.thresholds[node] = this.binned.edges[feature][this.bestBin];
    this.children[node] = left;

    const childStarts = this.starts[depth + 1];
    const childEnds = this.ends[depth + 1];
    for (let c = 0; c < this.classes; c++) {
      childStarts[c] = starts[c];
      childEnds[c] = this.partition(starts[c], ends[c], feature, this.bestBin);
    }
    this.addShares(starts, childEnds);
    this.addShares(childEnds, ends);
    this.grow(left, depth + 1);
    for (let c = 0; c < this.classes; c++) {
      childStarts[c] = childEnds[c];
      childEnds[c] = ends[c];
    }
    this.grow(left + 1, depth + 1);
  }

  /** Of one random cut for each of some random features, the best by Gini impurity. Sets `bestBin`. */
  private bestCut(starts: Int32Array, ends: Int32Array): number {
    const { order, chances, random } = this;
    let size = 0;
    let present = 0;
    let probes = 0;
    for (let c = 0; c < this.classes; c++) {
      size += ends[c] - starts[c];
      if (ends[c] > starts[c]) present++;
      const end = Math.min(ends[c], starts[c] + PROBES);
      for (let i = starts[c]; i < end; i++) this.probes[probes++] = this.rows[i];
    }
    if (present < 2 || size <= this.leafRows) return LEAF;

    let tries = Math.ceil(Math.max(FEATURE_SHARE * order.length, Math.sqrt(order.length)));
    let best = LEAF;
    let bestPurity = 0;
    for (let i = 0; i < order.length && tries > 0; i++) {
      const pick = i + Math.floor(random() * (order.length - i));
      const feature = order[pick];
      order[pick] = order[i];
      order[i] = feature;

      if (chances && random() > chances[feature]) continue;
      const bin = this.randomBin(feature, probes);
      if (bin < 0) continue;
      tries--;
      const purity = this.purityOf(starts, ends, size, feature, bin);
      if (purity <= bestPurity) continue;
      bestPurity = purity;
      best = feature;
      this.bestBin = bin;
    }
    return best;
  }

  /** Drawn evenly over the values, so that cuts fall anywhere in a gap. -1 if they seem constant. */
  private randomBin(feature: number, count: number): number {
    const { probes } = this;
    const { bins } = this.binned;
    let low = 255;
    let high = 0;
    for (let i = 0; i < count; i++) {
      const bin = bins[probes[i] + feature];
      // The least and the greatest, without branches that could not be predicted.
      low += (bin - low) & ((bin - low) >> 31);
      high -= (high - bin) & ((high - bin) >> 31);
    }
    if (low === high) return -1;
    const edges = this.binned.edges[feature];
    const value = edges[low] + this.random() * (edges[high - 1] - edges[low]);
    return Math.min(Math.max(binOf(edges, value), low), high - 1);
  }

  /** 0 for a cut that seems to divide nothing. */
  private purityOf(
    starts: Int32Array,
    ends: Int32Array,
    size: number,
    feature: number,
    bin: number,
  ): number {
    const { rows } = this;
    const { bins } = this.binned;
    let above = 0;
    let aboveSquares = 0;
    let belowSquares = 0;
    for (let c = 0; c < this.classes; c++) {
      const own = ends[c] - starts[c];
      if (own === 0) continue;
      const judged = Math.min(own, JUDGED_ROWS);
      let seen = 0;
      for (let i = starts[c], end = i + judged; i < end; i++)
        seen += (bin - bins[rows[i] + feature]) >>> 31;
      const count = (seen * own) / judged;
      above += count;
      aboveSquares += count * count;
      belowSquares += (own - count) * (own - count);
    }
    return above > 0 && above < size ? aboveSquares / above + belowSquares / (size - above) : 0;
  }

  /** Moves the rows up to `bin` to the front, and returns where the others start. */
  private partition(start: number, end: number, feature: number, bin: number): number {
    const { rows } = this;
    const { bins } = this.binned;
    let middle = start;
    for (let i = start; i < end; i++) {
      const row = rows[i];
      rows[i] = rows[middle];
      rows[middle] = row;
      middle += 1 - ((bin - bins[row + feature]) >>> 31);
    }
    return middle;
  }
}

/**
 * Grows on rows drawn from each class with replacement. With `evenness` 0 the classes keep their
 * shares, and with 1 they get equal ones. `chances` are each feature's of being tried at a node.
 */
export function growTree(
  binned: Binned,
  byClass: Int32Array[],
  evenness: number,
  random: () => number,
  chances?: number[],
): Tree {
  const weights = byClass.map(({ length }) => length && length ** (1 - evenness));
  const size = Math.min(sum(byClass.map(({ length }) => length)), ROWS_PER_TREE);
  const draws = weights.map((weight) => Math.ceil((size / sum(weights)) * weight));
  const leafRows = Math.min(Math.max(size / 100, 2), LEAF_ROWS);
  return new Grower(binned, byClass, draws, leafRows, random, chances).tree();
}
