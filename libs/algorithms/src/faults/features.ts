// What the classifiers see of a source: numbers made from each metric's current and earlier readings.
import { TOP_BIN, ratioBin } from './paper.js';
import {
  type Trail,
  bounded,
  createTrail,
  extendTrail,
  isPresent,
  meanOf,
  meanStepOf,
  spreadOf,
  stepAt,
  trailReach,
  valueAt,
} from './trail.js';

/** `medium` is the window that training fits to the length of the labelled faults. */
export type FeatureSet = { kind: 'raw' | 'ratio-bins' } | { kind: 'window'; medium: number };

const [SHORT_WINDOW, LONG_WINDOW, RATIO_WINDOW] = [10, 1440, 3];
const [SHORT, MEDIUM, LONG] = [0, 1, 2];
const RECENT_STEPS = 5;
/** Earlier levels that the current one is set against, spread over the medium window. */
const LOOKS_BACK = 12;
const PER_METRIC = 11;
/** Deviations that are also summed up across metrics, by their largest and their mean. */
const POOLED = 5;
/** What the distance to normal takes from each metric: its value, unrest, long mean and shift. */
export const SIGNS_PER_METRIC = 4;
/** Readings, spread over the long window, whose median a shift is measured from. */
const BASELINE = new Float64Array(7);

/** Long enough that a fault of the usual length does not become its own baseline. */
export function mediumWindow(usualFaultRows: number): number {
  return Math.min(Math.max(Math.round(1.5 * usualFaultRows), 60), LONG_WINDOW);
}

export function windowsOf(set: FeatureSet): number[] {
  if (set.kind === 'window') return [SHORT_WINDOW, set.medium, LONG_WINDOW];
  return set.kind === 'ratio-bins' ? [RATIO_WINDOW] : [];
}

export const featureReach = (set: FeatureSet) => trailReach(windowsOf(set)) + SHORT_WINDOW;

/** For each feature, how many values it can take, or 0 if it is numeric. */
export function featureLevels({ kind }: FeatureSet, metrics: number): number[] {
  const count = kind === 'window' ? PER_METRIC * metrics + 2 * POOLED : metrics;
  return Array.from({ length: count }, () => (kind === 'ratio-bins' ? TOP_BIN + 1 : 0));
}

/** Each metric's windows count its own readings, so timestamps need not line up. */
export interface Features {
  set: FeatureSet;
  trails: Trail[];
  /** For each metric, a ring of its short means. */
  levels: Float64Array[];
  /** The rest is filled in by `describe`. NaN stands for a missing metric. */
  row: Float64Array;
  /** The metric that each feature comes from. */
  owners: Int32Array;
  signs: Float64Array;
}

export function createFeatures(set: FeatureSet, metrics: number): Features {
  const trails = Array.from({ length: metrics }, () => createTrail(windowsOf(set)));
  const count = featureLevels(set, metrics).length;
  const each = set.kind === 'window' ? PER_METRIC : 1;
  return {
    set,
    trails,
    levels: set.kind === 'window' ? trails.map(() => new Float64Array(set.medium)) : [],
    row: new Float64Array(count),
    owners: Int32Array.from({ length: count }, (_, i) => Math.floor(i / each) % metrics),
    signs: new Float64Array(SIGNS_PER_METRIC * metrics),
  };
}

/** `values` has NaN for each metric with no reading at `t`. */
export function observe({ trails, levels }: Features, t: number, values: ArrayLike<number>): void {
  for (let m = 0; m < trails.length; m++) {
    if (Number.isNaN(values[m])) continue;
    const trail = trails[m];
    extendTrail(trail, t, values[m]);
    if (levels.length > 0) levels[m][(trail.count - 1) % levels[m].length] = meanOf(trail, SHORT);
  }
}

/** For rows that have every metric: takes in the last few, which are all that later rows depend on. */
export function observeColumns(features: Features, t: Float64Array, columns: Float64Array[]): void {
  for (let at = Math.max(t.length - featureReach(features.set), 0); at < t.length; at++)
    observe(
      features,
      t[at],
      columns.map((column) => column[at]),
    );
}

function pool({ row, owners }: Features, nth: number, metric: number, deviation: number): void {
  const at = row.length - 2 * (nth + 1);
  const size = Math.abs(deviation);
  row[at] += Math.sqrt(size);
  if (size <= row[at + 1]) return;
  row[at + 1] = size;
  owners[at] = owners[at + 1] = metric;
}

/** Unlike a mean, this stays put through a fault, and so the return from one is no shift. */
function baselineOf(trail: Trail): number {
  const spacing = Math.min(trail.count, LONG_WINDOW) / BASELINE.length;
  for (let i = 0; i < BASELINE.length; i++) {
    const value = valueAt(trail, Math.floor((i + 0.5) * spacing));
    let at = i;
    for (; at > 0 && BASELINE[at - 1] > value; at--) BASELINE[at] = BASELINE[at - 1];
    BASELINE[at] = value;
  }
  return BASELINE[BASELINE.length >> 1];
}

function describeMetric(features: Features, m: number): void {
  const { row, signs } = features;
  const [trail, levels] = [features.trails[m], features.levels[m]];
  const value = trail.latest;
  const level = meanOf(trail, SHORT);
  const medium = meanOf(trail, MEDIUM);
  const long = meanOf(trail, LONG);
  // The floors keep a flat metric from turning its least flicker into a huge deviation.
  const mediumSpread = spreadOf(trail, MEDIUM) + 0.01 * Math.abs(medium) + 1e-9;
  const longSpread = spreadOf(trail, LONG) + 0.01 * Math.abs(long) + 1e-9;
  const usualStep = meanStepOf(trail, LONG) + 0.001 * Math.abs(long) + 1e-9;

  let steps = 0;
  let largestStep = 0;
  for (let back = 0; back < RECENT_STEPS; back++) {
    const step = stepAt(trail, back);
    steps += step;
    largestStep = Math.max(largestStep, step);
  }
  let highest = level;
  let lowest = level;
  for (let look = 1; look <= LOOKS_BACK; look++) {
    const back = Math.floor((look * (levels.length - 1)) / LOOKS_BACK);
    const earlier = levels[Math.max(trail.count - 1 - back, 0) % levels.length];
    highest = Math.max(highest, earlier);
    lowest = Math.min(lowest, earlier);
  }

  const at = PER_METRIC * m;
  row[at] = value;
  row[at + 1] = level;
  row[at + 2] = (value - medium) / mediumSpread;
  row[at + 3] = (level - medium) / mediumSpread;
  row[at + 4] = (value - long) / longSpread;
  row[at + 5] = (level - long) / longSpread;
  row[at + 6] = steps / RECENT_STEPS / usualStep;
  row[at + 7] = meanStepOf(trail, SHORT) / usualStep;
  row[at + 8] = (level - highest) / usualStep;
  row[at + 9] = (level - lowest) / usualStep;
  row[at + 10] = (medium - long) / longSpread;
  for (let i = at; i < at + PER_METRIC; i++) row[i] = bounded(row[i]);
  pool(features, 0, m, row[at + 2]);
  pool(features, 1, m, row[at + 3]);
  pool(features, 2, m, row[at + 6]);
  pool(features, 3, m, bounded((value - level) / usualStep));
  pool(features, 4, m, bounded(stepAt(trail, 0) / usualStep));

  signs[SIGNS_PER_METRIC * m] = value;
  // One step is left out, so that the return from a fault does not look like another.
  signs[SIGNS_PER_METRIC * m + 1] = (steps - largestStep) / (RECENT_STEPS - 1);
  signs[SIGNS_PER_METRIC * m + 2] = long;
  signs[SIGNS_PER_METRIC * m + 3] = value - baselineOf(trail);
}

/** Fills in `row` and `signs` for the latest time observed. */
export function describe(features: Features, t: number): void {
  const { set, trails, row, signs } = features;
  if (set.kind !== 'window') {
    for (let m = 0; m < trails.length; m++) {
      const trail = trails[m];
      if (!isPresent(trail, t)) row[m] = NaN;
      else row[m] = set.kind === 'raw' ? trail.latest : ratioBin(trail.latest, meanOf(trail, 0));
    }
    return;
  }
  const pooledFrom = PER_METRIC * trails.length;
  row.fill(0, pooledFrom);
  let present = 0;
  for (let m = 0; m < trails.length; m++) {
    if (isPresent(trails[m], t)) {
      describeMetric(features, m);
      present++;
    } else {
      row.fill(NaN, PER_METRIC * m, PER_METRIC * (m + 1));
      signs.fill(NaN, SIGNS_PER_METRIC * m, SIGNS_PER_METRIC * (m + 1));
    }
  }
  for (let at = pooledFrom; at < row.length; at += 2) row[at] /= present;
}
