// C4.5 (Quinlan 1993), with the defaults of Weka's J48: growing, pruning and reading the tree.
import { insertionPoint } from '../search.js';
import { type Cases, type Test, chooseTest, classWeights, ranksOf } from './c45-split.js';
import { type Examples, argMax, sum } from './examples.js';

const CONFIDENCE = 0.25;
/** The normal quantile with that upper tail. */
const Z = 0.6744897501960817;
const MAX_DEPTH = 50;

export interface C45Node {
  /** The weight of each class's training rows here. */
  counts: number[];
  split?: Test & { branches: C45Node[] };
}

function branchOf({ threshold }: Test, value: number): number {
  return threshold === undefined ? value : Number(value > threshold);
}

function divide({ columns, levels }: Examples, { rows, weights }: Cases, test: Test): Cases[] {
  const column = columns[test.feature];
  const parts = Array.from({ length: levels[test.feature] || 2 }, (): Cases => ({
    rows: [],
    weights: [],
  }));
  const add = (part: Cases, i: number, share: number) => {
    part.rows.push(rows[i]);
    part.weights.push(weights[i] * share);
  };
  const missing: number[] = [];
  rows.forEach((row, i) =>
    Number.isNaN(column[row]) ? missing.push(i) : add(parts[branchOf(test, column[row])], i, 1),
  );
  const sizes = parts.map((part) => sum(part.weights));
  const known = sum(sizes);
  parts.forEach((part, b) => {
    const share = known > 0 ? sizes[b] / known : 1 / parts.length;
    if (share > 0) for (const i of missing) add(part, i, share);
  });
  return parts;
}

const errorsOf = (counts: number[]) => sum(counts) - Math.max(...counts);

/** The upper confidence limit of the errors among `rows` rows. */
function pessimistic(rows: number, errors: number): number {
  if (rows === 0) return 0;
  if (errors < 1) {
    const none = rows * (1 - CONFIDENCE ** (1 / rows));
    return errors + none + errors * (Math.max(pessimistic(rows, 1) - 1, 0) - none);
  }
  if (errors + 0.5 >= rows) return rows;
  const rate = (errors + 0.5) / rows;
  const margin = Z * Math.sqrt((rate * (1 - rate)) / rows + (Z / 2 / rows) ** 2);
  return (rows * (rate + (Z * Z) / 2 / rows + margin)) / (1 + (Z * Z) / rows);
}

const leafEstimate = (counts: number[]) => pessimistic(sum(counts), errorsOf(counts));

function overLeaves({ counts, split }: C45Node, measure: (counts: number[]) => number): number {
  return split ? sum(split.branches.map((node) => overLeaves(node, measure))) : measure(counts);
}

/** The same tests, with the counts that these cases give. */
function refill(examples: Examples, { split }: C45Node, cases: Cases): C45Node {
  const counts = classWeights(examples, cases);
  if (!split) return { counts };
  const parts = divide(examples, cases, split);
  const branches = split.branches.map((node, b) => refill(examples, node, parts[b]));
  return { counts, split: { ...split, branches } };
}

/** Bottom-up, a subtree gives way to a leaf, or to its largest branch, if that is expected to do as well. */
function prune(examples: Examples, { counts, split }: C45Node, cases: Cases): C45Node {
  if (!split) return { counts };
  const parts = divide(examples, cases, split);
  const branches = split.branches.map((node, b) => prune(examples, node, parts[b]));
  const kept = { counts, split: { ...split, branches } };
  const raised = refill(examples, branches[argMax(parts.map((part) => sum(part.weights)))], cases);
  const [asKept, asRaised] = [kept, raised].map((node) => overLeaves(node, leafEstimate));
  if (leafEstimate(counts) <= Math.min(asKept, asRaised) + 0.1) return { counts };
  return asRaised <= asKept + 0.1 ? prune(examples, raised, cases) : kept;
}

function greatestUpTo(sorted: Float64Array, limit: number): number {
  const at = insertionPoint(sorted, limit);
  return sorted[at] === limit ? sorted[at] : sorted[at - 1];
}

export function growC45(examples: Examples, rows: Int32Array): C45Node {
  const ranks = examples.columns.map(ranksOf);
  const sorted = examples.columns.map((column) =>
    Float64Array.from(rows, (row) => column[row]).sort(),
  );
  const grow = (cases: Cases, depth: number): C45Node => {
    const counts = classWeights(examples, cases);
    const test = errorsOf(counts) > 1e-6 && depth < MAX_DEPTH && chooseTest(examples, cases, ranks);
    if (!test) return { counts };
    // The tree names only values that occur in the training rows.
    if (test.threshold !== undefined)
      test.threshold = greatestUpTo(sorted[test.feature], test.threshold);
    const branches = divide(examples, cases, test).map((part) => grow(part, depth + 1));
    const node = { counts, split: { ...test, branches } };
    return overLeaves(node, errorsOf) < errorsOf(counts) - 1e-3 ? node : { counts };
  };
  const all = { rows: [...rows], weights: Array.from(rows, () => 1) };
  return prune(examples, grow(all, 0), all);
}

function sharesOf(counts: number[]): number[] {
  const total = sum(counts);
  return counts.map((count) => count / total);
}

export function c45Shares({ counts, split }: C45Node, row: Float64Array): number[] {
  if (!split) return sharesOf(counts);
  const value = row[split.feature];
  if (!Number.isNaN(value)) {
    const branch = split.branches[branchOf(split, value)];
    return sum(branch.counts) > 0 ? c45Shares(branch, row) : sharesOf(counts);
  }
  const mixed = counts.map(() => 0);
  for (const branch of split.branches) {
    const size = sum(branch.counts);
    if (size > 0) c45Shares(branch, row).forEach((share, c) => (mixed[c] += size * share));
  }
  return sharesOf(mixed);
}

/** How much each feature raised `label`'s share along the row's path. */
export function c45Credits(root: C45Node, row: Float64Array, label: number): Float64Array {
  const credits = new Float64Array(row.length);
  for (let { counts, split } = root; split && !Number.isNaN(row[split.feature]);) {
    const next = split.branches[branchOf(split, row[split.feature])];
    if (sum(next.counts) === 0) break;
    credits[split.feature] += sharesOf(next.counts)[label] - sharesOf(counts)[label];
    ({ counts, split } = next);
  }
  return credits;
}

export interface TreeNames {
  features: string[];
  /** For each nominal feature, its values' names, if they have any. */
  values?: (string[] | undefined)[];
  classes: string[];
}

/** A line a branch, in Weka's layout. A leaf shows its rows, and after a slash its errors. */
export function describeC45(root: C45Node, names: TreeNames): string[] {
  const short = (value: number, digits: number) => Number(value.toPrecision(digits));
  const leaf = (counts: number[], parent: number[]) => {
    const errors = errorsOf(counts) > 1e-6 ? `/${short(errorsOf(counts), 4)}` : '';
    const label = names.classes[argMax(sum(counts) > 0 ? counts : parent)];
    return `: ${label} (${short(sum(counts), 6)}${errors})`;
  };
  const lines = ({ counts, split }: C45Node, indent: string): string[] =>
    (split?.branches ?? []).flatMap((branch, b) => {
      const { feature, threshold } = split!;
      const condition =
        threshold === undefined
          ? `= ${names.values?.[feature]?.[b] ?? b}`
          : `${b === 0 ? '<=' : '>'} ${short(threshold, 7)}`;
      const line = `${indent}${names.features[feature]} ${condition}`;
      return branch.split
        ? [line, ...lines(branch, `${indent}|  `)]
        : [line + leaf(branch.counts, counts)];
    });
  return root.split ? lines(root, '') : [leaf(root.counts, root.counts)];
}
