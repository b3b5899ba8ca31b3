// Naive Bayes, from counts that can be taken in parts and merged.
import { momentsOf } from '../outliers/moments.js';
import { argMax, sum, zeros } from './examples.js';
import { bounded } from './trail.js';

/** A class's variance is at least this share of the feature's variance over all classes. */
const VARIANCE_FLOOR = 1e-6;

export interface BayesCounts {
  levels: number[];
  /** Rows of each class. */
  rows: Float64Array;
  /**
   * For each feature, a stretch for each class: a count for each of its values or, if it is numeric,
   * its count, mean and sum of squared deviations.
   */
  tallies: Float64Array[];
}

export function createCounts(levels: number[], classes: number): BayesCounts {
  return {
    levels,
    rows: new Float64Array(classes),
    tallies: levels.map((count) => new Float64Array(classes * (count || 3))),
  };
}

/** `mergeMoments` in place, as it runs for every value. One value is a part with `count` 1. */
function addPart(tally: Float64Array, at: number, count: number, mean: number, squares: number) {
  const gap = mean - tally[at + 1];
  const share = count / (tally[at] + count);
  tally[at + 2] += squares + gap * gap * tally[at] * share;
  tally[at + 1] += gap * share;
  tally[at] += count;
}

export function countRow({ levels, rows, tallies }: BayesCounts, row: Float64Array, label: number) {
  rows[label]++;
  for (let f = 0; f < row.length; f++) {
    if (Number.isNaN(row[f])) continue;
    if (levels[f] > 0) tallies[f][label * levels[f] + row[f]]++;
    else addPart(tallies[f], 3 * label, 1, row[f], 0);
  }
}

/** As `countRow` for many rows of one class, whose features are all numeric and present. */
export function countColumns(counts: BayesCounts, columns: Float64Array[], label: number): void {
  counts.rows[label] += columns[0].length;
  columns.forEach((column, f) => {
    let moments = momentsOf(column);
    const reach = Math.abs(moments.mean) + Math.sqrt(moments.squares);
    if (bounded(reach) !== reach) moments = momentsOf(column.map(bounded));
    addPart(counts.tallies[f], 3 * label, moments.count, moments.mean, moments.squares);
  });
}

/** Takes at least one part. */
export function mergeCounts(parts: BayesCounts[]): BayesCounts {
  const all = createCounts(parts[0].levels, parts[0].rows.length);
  for (const { rows, tallies, levels } of parts) {
    rows.forEach((count, c) => (all.rows[c] += count));
    tallies.forEach((tally, f) => {
      if (levels[f] > 0) tally.forEach((count, at) => (all.tallies[f][at] += count));
      else
        for (let at = 0; at < tally.length; at += 3)
          if (tally[at] > 0) addPart(all.tallies[f], at, tally[at], tally[at + 1], tally[at + 2]);
    });
  }
  return all;
}

export interface Bayes {
  levels: number[];
  logPriors: number[];
  /** As `tallies`: each value's log likelihood, or a Gaussian's log height, mean and precision. */
  terms: Float64Array[];
}

function gaussians(tally: Float64Array): Float64Array {
  const overall = new Float64Array(3);
  for (let at = 0; at < tally.length; at += 3)
    if (tally[at] > 0) addPart(overall, 0, tally[at], tally[at + 1], tally[at + 2]);
  const terms = new Float64Array(tally.length);
  const floor = (VARIANCE_FLOOR * overall[2]) / overall[0];
  // A feature that never varied says nothing.
  if (!(floor > 1e-200)) return terms;
  for (let at = 0; at < tally.length; at += 3) {
    const [count, mean, squares] = tally[at] > 0 ? tally.subarray(at, at + 3) : overall;
    const variance = Math.max(squares / count, floor);
    terms.set([-Math.log(variance) / 2, mean, 1 / variance], at);
  }
  return terms;
}

/** Adds one to every count, the classes' included. */
export function fitBayes({ levels, rows, tallies }: BayesCounts): Bayes {
  const terms = tallies.map((tally, f) => {
    const size = levels[f];
    if (size === 0) return gaussians(tally);
    const known = rows.map((_, c) => sum(tally.subarray(c * size, (c + 1) * size)));
    return tally.map((count, at) => Math.log((count + 1) / (known[Math.floor(at / size)] + size)));
  });
  const logPriors = Array.from(rows, (count) => Math.log((count + 1) / (sum(rows) + rows.length)));
  return { levels, logPriors, terms };
}

const logGaussian = (gap: number, logHeight: number, precision: number) =>
  logHeight - (gap * gap * precision) / 2;

function logLikelihood({ levels, terms }: Bayes, f: number, value: number, label: number): number {
  if (Number.isNaN(value)) return 0;
  if (levels[f] > 0) return terms[f][label * levels[f] + value];
  const at = 3 * label;
  return logGaussian(value - terms[f][at + 1], terms[f][at], terms[f][at + 2]);
}

export function bayesShares(bayes: Bayes, row: Float64Array): number[] {
  const logs = bayes.logPriors.map((log, label) => {
    for (let f = 0; f < row.length; f++) log += logLikelihood(bayes, f, row[f], label);
    return log;
  });
  const top = logs[argMax(logs)];
  const odds = logs.map((log) => Math.exp(log - top));
  const total = sum(odds);
  return odds.map((odd) => odd / total);
}

/** Rows whose log posteriors fit in the processor's nearest cache. */
const BATCH = 512;

/** Fills in each class's stretch of `logs`, for the rows from `start` up to `end`. */
function fillLogs(
  bayes: Bayes,
  columns: Float64Array[],
  start: number,
  end: number,
  logs: Float64Array,
): void {
  for (let label = 0; label < bayes.logPriors.length; label++) {
    const shift = label * BATCH - start;
    logs.fill(bayes.logPriors[label], shift + start, shift + end);
    for (let f = 0; f < columns.length; f++) {
      const column = columns[f];
      const logHeight = bayes.terms[f][3 * label];
      const mean = bayes.terms[f][3 * label + 1];
      const precision = bayes.terms[f][3 * label + 2];
      for (let row = start; row < end; row++)
        logs[shift + row] += logGaussian(bounded(column[row]) - mean, logHeight, precision);
    }
  }
}

/**
 * Counts the rows that each class wins, for features that are all numeric and present. The rows of
 * the classes that are wanted are also listed, each with its winner's share.
 */
export function bayesWinners(bayes: Bayes, columns: Float64Array[], isWanted: boolean[]) {
  const [{ length }, classes] = [columns[0], isWanted.length];
  const [counts, logs] = [zeros(classes), new Float64Array(classes * BATCH)];
  const wanted: Record<'rows' | 'labels' | 'shares', number[]> = {
    rows: [],
    labels: [],
    shares: [],
  };
  for (let start = 0; start < length; start += BATCH) {
    const size = Math.min(BATCH, length - start);
    fillLogs(bayes, columns, start, start + size, logs);
    for (let i = 0; i < size; i++) {
      let label = 0;
      let top = logs[i];
      for (let c = 1; c < classes; c++) {
        if (logs[c * BATCH + i] <= top) continue;
        label = c;
        top = logs[c * BATCH + i];
      }
      counts[label]++;
      if (!isWanted[label]) continue;
      let odds = 0;
      for (let c = 0; c < classes; c++) odds += Math.exp(logs[c * BATCH + i] - top);
      wanted.rows.push(start + i);
      wanted.labels.push(label);
      wanted.shares.push(1 / odds);
    }
  }
  return { counts, wanted };
}

/** Each feature's log odds for `label` against `rival`. */
export function bayesCredits(bayes: Bayes, row: Float64Array, label: number, rival: number) {
  return row.map(
    (value, f) => logLikelihood(bayes, f, value, label) - logLikelihood(bayes, f, value, rival),
  );
}
