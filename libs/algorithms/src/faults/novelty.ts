// Decides when a source is in a state that training never saw.
import { argMax, rowsWhere, sum } from './examples.js';
import {
  LASTING_ROWS,
  type NormalProfile,
  deviationsOf,
  distanceOf,
  excessesOf,
  farthestValue,
  fitNormal,
  fitShiftBounds,
} from './normal.js';

/** With fewer normal rows, ordinary ones would look far from them. */
export const LEAST_NORMAL_ROWS = 50;
const LEAST_OWN_ROWS = 200;
const MOST_PROFILES = 64;
/** Fitting takes the cube of the dimensions for each profile. */
const FITTING_BUDGET = 3e7;
/** Rows in a row that must each be unheard of. */
const SUDDEN_ROWS = 3;
/** The share of a fault's rows in which a metric must be off, for that to be part of the fault. */
const TYPICAL_SHARE = 0.02;
/** A fault is blatant if this share of its rows has a metric beyond its bounds. */
const BLATANT_SHARE = 0.97;
/** The share of the vote that names a fault, once the row is known not to be normal. */
const NAMING_SHARE = 0.2;

export interface NormalCheck {
  /** For sources that training had little or nothing of. */
  shared: NormalProfile;
  own: Map<string, NormalProfile>;
  /** For each class and metric, the ways in which the class moves it: see `wayOff`. */
  habits: Uint8Array[];
  isBlatant: boolean[];
}

/** Training rows, source by source and in time order. Class 0 is normal. */
export interface SignedRows {
  signs: Float32Array[];
  labels: Uint8Array;
  classes: number;
  sources: { source: string; rows: number }[];
}

const [UP, DOWN, RESTLESS] = [1, 2, 4];

/** The way in which a metric is beyond `share` of its bounds, or 0. */
function wayOff(excesses: Float64Array, m: number, share: number): number {
  if (Math.abs(excesses[2 * m]) > share) return excesses[2 * m] > 0 ? UP : DOWN;
  return excesses[2 * m + 1] > share ? RESTLESS : 0;
}

/** Also gives each row's distance, from a profile that has not seen the row. */
export function fitNormalCheck({ signs, labels, classes, sources }: SignedRows) {
  const distances = new Float64Array(labels.length);
  const fit = (rows: Int32Array) => {
    const { profile, heldOut } = fitNormal(Array.from(rows, (row) => signs[row]));
    rows.forEach((row, i) => (distances[row] = heldOut[i]));
    return profile;
  };
  const normal = rowsWhere(labels.length, (row) => labels[row] === 0);
  if (normal.length < LEAST_NORMAL_ROWS) return undefined;
  const check: NormalCheck = { shared: fit(normal), own: new Map(), habits: [], isBlatant: [] };
  if (sources.length > 1)
    check.shared.shiftBounds = fitShiftBounds(
      check.shared,
      Array.from(normal, (row) => signs[row]),
    );
  const metrics = check.shared.means.length / 2;
  const room =
    sources.length > 1 ? Math.min(FITTING_BUDGET / (2 * metrics) ** 3, MOST_PROFILES) : 0;

  const [rowsOf, blatant] = [new Float64Array(classes), new Float64Array(classes)];
  const seen = Array.from(rowsOf, () => new Float64Array(metrics * (RESTLESS + 1)));
  const deviations = new Float64Array(2 * metrics);
  let start = 0;
  for (const { source, rows } of sources) {
    const own = rowsWhere(rows, (i) => labels[start + i] === 0).map((i) => start + i);
    if (own.length >= LEAST_OWN_ROWS && check.own.size + 1 <= room) check.own.set(source, fit(own));
    const profile = check.own.get(source) ?? check.shared;
    for (const end = start + rows; start < end; start++) {
      if (labels[start] === 0) continue;
      deviationsOf(profile, signs[start], deviations);
      distances[start] = distanceOf(profile, deviations);
      const excesses = excessesOf(profile, deviations, signs[start]);
      rowsOf[labels[start]]++;
      const isBeyond = (judge: NormalProfile) => farthestValue(judge, signs[start]) > 1;
      if (isBeyond(profile) && isBeyond(check.shared)) blatant[labels[start]]++;
      for (let m = 0; m < metrics; m++)
        seen[labels[start]][wayOff(excesses, m, 0.5) * metrics + m]++;
    }
  }
  check.habits = seen.map((counts, c) =>
    new Uint8Array(metrics).map((_, m) => {
      const isTypical = (way: number) => counts[way * metrics + m] > TYPICAL_SHARE * rowsOf[c];
      const ways = sum([UP, DOWN, RESTLESS].filter(isTypical));
      return ways && ways | RESTLESS;
    }),
  );
  check.isBlatant = Array.from(blatant, (rows, c) => rows > BLATANT_SHARE * rowsOf[c]);
  return { check, distances };
}

export interface Novelty {
  /** A ring of the latest rows' distances. */
  distances: Float64Array;
  rows: number;
  /** For each metric, for how many rows it has been beyond its bounds. */
  offFor: Int32Array;
  excesses: Float64Array;
}

export function createNovelty(metrics: number): Novelty {
  return {
    distances: new Float64Array(LASTING_ROWS),
    rows: 0,
    offFor: new Int32Array(metrics),
    excesses: new Float64Array(2 * metrics),
  };
}

/** Takes in the next row, and returns its distance. */
export function measure(profile: NormalProfile, state: Novelty, signs: Float64Array): number {
  const { offFor, distances } = state;
  const distance = distanceOf(profile, deviationsOf(profile, signs, state.excesses));
  excessesOf(profile, state.excesses, signs);
  for (let m = 0; m < offFor.length; m++)
    offFor[m] = wayOff(state.excesses, m, 1) ? offFor[m] + 1 : 0;
  return (distances[state.rows++ % LASTING_ROWS] = distance);
}

/** A known fault accounts for the latest row's distance, which must not make what follows look new. */
export function excuse({ lastingLimit }: NormalProfile, { distances, rows }: Novelty): void {
  const at = (rows - 1) % LASTING_ROWS;
  distances[at] = Math.min(distances[at], lastingLimit);
}

/** The least of the latest few distances. */
function recentDistance({ distances, rows }: Novelty): number {
  let least = Infinity;
  for (let back = 1; back <= SUDDEN_ROWS; back++)
    least = Math.min(least, back > rows ? 0 : distances[(rows - back) % LASTING_ROWS]);
  return least;
}

/** Whether the metrics together have been far from normal for a few rows, or somewhat far for long. */
function isFar({ suddenLimit, lastingLimit }: NormalProfile, state: Novelty): boolean {
  const recent = recentDistance(state);
  if (recent > suddenLimit) return true;
  // The rows of a fault that has just ended must not keep the alarm up.
  return recent > lastingLimit / 3 && sum(state.distances) / LASTING_ROWS > lastingLimit;
}

/** Whether some metric keeps beyond its bounds, in a way that the class with these habits does not. */
function isUnexplained({ offFor, excesses }: Novelty, habits: Uint8Array): boolean {
  return offFor.some((rows, m) => rows >= SUDDEN_ROWS && !(wayOff(excesses, m, 1) & habits[m]));
}

/** The class that the trees chose, another, or undefined for a state that training never saw. */
export function secondOpinion(
  { habits, isBlatant }: NormalCheck,
  profile: NormalProfile,
  state: Novelty,
  { chosen, shares, signs }: { chosen: number; shares: number[]; signs: Float64Array },
): number | undefined {
  // Long windows still show a fault for a while after it has ended.
  const index = isBlatant[chosen] && farthestValue(profile, signs) < 0.5 ? 0 : chosen;
  if (!isUnexplained(state, habits[index]))
    return index === 0 && isFar(profile, state) ? undefined : index;
  // A source that starts out faulty shows no change, which splits the trees' vote.
  const fault = argMax(shares, 1);
  return shares[fault] >= NAMING_SHARE && !isUnexplained(state, habits[fault]) ? fault : undefined;
}

/** How far off each metric is. */
export function noveltyCredits({ offFor, excesses }: Novelty): number[] {
  return Array.from(offFor, (_, m) => Math.max(Math.abs(excesses[2 * m]), excesses[2 * m + 1]));
}
