// How C4.5 (Quinlan 1993) chooses a node's test. Tolerances are those of its release 8.
import { type Examples, sum, zeros } from './examples.js';
import { entropy } from './paper.js';

const MIN_ROWS = 2;
const EPSILON = 1e-6;

/** Rows with their weights. One that lacks a tested value goes down every branch, in part. */
export interface Cases {
  rows: number[];
  weights: number[];
}

export interface Test {
  feature: number;
  /** Values up to this take the first branch. Without it, each value has a branch. */
  threshold?: number;
}

interface Candidate extends Test {
  gain: number;
  /** The weight of each branch's rows, and lastly of those with no value. */
  sizes: number[];
}

/** The entropy of all the counted rows together, in bits. */
const information = (counts: number[]) => (sum(counts) * entropy(counts)) / Math.LN2;

export function classWeights({ labels, classes }: Examples, { rows, weights }: Cases): number[] {
  const counts = zeros(classes);
  rows.forEach((row, i) => (counts[labels[row]] += weights[i]));
  return counts;
}

function nominalCandidate(examples: Examples, cases: Cases, feature: number) {
  const [column, total] = [examples.columns[feature], sum(cases.weights)];
  const branches = zeros(examples.levels[feature]).map(() => zeros(examples.classes));
  const known = zeros(examples.classes);
  cases.rows.forEach((row, i) => {
    if (Number.isNaN(column[row])) return;
    branches[column[row]][examples.labels[row]] += cases.weights[i];
    known[examples.labels[row]] += cases.weights[i];
  });
  const sizes = branches.map(sum);
  if (sizes.filter((size) => size >= MIN_ROWS - EPSILON).length < 2) return undefined;
  const gain = (information(known) - sum(branches.map(information))) / total;
  return { feature, gain, sizes: [...sizes, total - sum(known)] };
}

/** Each row's place when sorted by a column, so that nodes can sort with no comparator. */
export function ranksOf(column: ArrayLike<number>): Int32Array {
  const order = Int32Array.from({ length: column.length }, (_, row) => row)
    .filter((row) => !Number.isNaN(column[row]))
    .sort((a, b) => column[a] - column[b]);
  const ranks = new Int32Array(column.length).fill(-1);
  order.forEach((row, rank) => (ranks[row] = rank));
  return ranks;
}

/** The places in `rows` of those that have a value, from the least value up. */
function placesByRank(rows: number[], ranks: Int32Array): Int32Array {
  const keys = new Float64Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++)
    if (ranks[rows[i]] >= 0) keys[count++] = ranks[rows[i]] * rows.length + i;
  keys.subarray(0, count).sort();
  const places = new Int32Array(count);
  for (let n = 0; n < count; n++)
    places[n] = keys[n] - rows.length * Math.floor(keys[n] / rows.length);
  return places;
}

function numericCandidate(examples: Examples, cases: Cases, feature: number, ranks: Int32Array) {
  const { labels, classes } = examples;
  const { rows, weights } = cases;
  const [column, total] = [examples.columns[feature], sum(weights)];
  const sorted = placesByRank(rows, ranks);
  const [below, above] = [zeros(classes), zeros(classes)];
  for (const i of sorted) above[labels[rows[i]]] += weights[i];
  const [known, before] = [sum(above), information(above)];
  const least = Math.min(Math.max((0.1 * known) / classes, MIN_ROWS), 25) - EPSILON;

  let best: { gain: number; size: number; threshold: number } | undefined;
  let [size, cuts] = [0, 0];
  for (let n = 0; n + 1 < sorted.length; n++) {
    const i = sorted[n];
    below[labels[rows[i]]] += weights[i];
    above[labels[rows[i]]] -= weights[i];
    size += weights[i];
    const value = column[rows[i]];
    const next = column[rows[sorted[n + 1]]];
    if (value === next || size < least || known - size < least) continue;
    cuts++;
    const gain = (before - information(below) - information(above)) / total;
    const middle = (value + next) / 2;
    if (gain > (best?.gain ?? 0) + EPSILON)
      best = { gain, size, threshold: middle < next ? middle : value };
  }
  if (!best) return undefined;
  const gain = best.gain - Math.log2(cuts) / total;
  const sizes = [best.size, known - best.size, total - known];
  return gain > EPSILON ? { feature, threshold: best.threshold, gain, sizes } : undefined;
}

/** Among tests with at least average gain, the one with the best gain ratio. */
export function chooseTest(examples: Examples, cases: Cases, ranks: Int32Array[]) {
  const candidates = examples.levels
    .map((levels, f): Candidate | undefined =>
      levels > 0
        ? nominalCandidate(examples, cases, f)
        : numericCandidate(examples, cases, f, ranks[f]),
    )
    .filter((candidate) => candidate !== undefined);
  const averageGain = sum(candidates.map(({ gain }) => gain)) / candidates.length;
  let best: Test | undefined;
  let bestRatio = 0;
  for (const { gain, sizes, ...test } of candidates) {
    const ratio = (gain * Math.LN2) / entropy(sizes);
    if (gain < averageGain - 1e-3 || ratio <= bestRatio + EPSILON) continue;
    [best, bestRatio] = [test, ratio];
  }
  return best;
}
