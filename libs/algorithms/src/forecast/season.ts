// Finds the cycle that explains most of a series. Autocorrelation, at ever coarser steps, proposes
// periods; an analysis of variance between and within the places in a cycle then tests each.
import { decompose } from './decomposition.js';
import { toGrid } from './grid.js';
import { DAY_MS, HOUR_MS, type History, WEEK_MS, YEAR_MS, changes, meanOf } from './history.js';

const VIEW_STEPS = 1024;
const ZOOM = 12;
const CALENDAR = [HOUR_MS, DAY_MS, WEEK_MS, YEAR_MS];
const TEST = { steps: 2048, stepsPerCycle: 288 };
/** In standard deviations. A period that was searched for needs more than one that was expected. */
const EVIDENCE = { expected: 3, searched: 5 };
/** Two spikes can fall a period apart by chance, and give a ratio of 2. */
const LEAST_RATIO = { expected: 2, searched: 3.5 };

const square = (value: number) => value * value;

function autocorrelation(values: Float64Array, lags: number): Float64Array {
  const n = values.length;
  const third = Math.ceil(n / 3);
  const slope = (meanOf(values.subarray(-third)) - meanOf(values.subarray(0, third))) / (n - third);
  const centre = meanOf(values);
  const x = values.map((value, i) => value - centre - slope * (i - (n - 1) / 2));
  const sums = new Float64Array(lags + 1);
  for (let lag = 0; lag <= lags; lag++) {
    let sum = 0;
    for (let i = lag; i < n; i++) sum += x[i] * x[i - lag];
    sums[lag] = sum / (n - lag);
  }
  return sums.map((sum) => sum / (sums[0] || 1));
}

/** The shortest lag whose peak rises nearly as far as any, sharpened by its later repeats. */
function proposePeriod(values: Float64Array): number | undefined {
  const lags = Math.floor(0.55 * values.length);
  const r = autocorrelation(values, lags);
  let trough = 1;
  // Rises are measured from the lowest point so far, as a wandering level makes all lags alike.
  const rises = r.map((value) => value - Math.max((trough = Math.min(trough, value)), 0));
  const highest = Math.max(...rises);
  if (highest < 0.15) return undefined;
  const peakNear = (lag: number, reach: number) => {
    const from = Math.max(Math.round(lag - reach), 2);
    const near = r.subarray(from, Math.min(Math.round(lag + reach) + 1, lags));
    const at = from + near.indexOf(Math.max(...near));
    const bend = 2 * r[at] - r[at - 1] - r[at + 1];
    return r[at] > Math.max(r[at - 1], r[at + 1]) ? at + (r[at + 1] - r[at - 1]) / (2 * bend) : at;
  };
  const first = rises.findIndex((rise) => rise >= 0.7 * highest);
  let period = peakNear(1.15 * first, 0.15 * first);
  for (let cycles = 2; (cycles + 0.25) * period < lags; cycles *= 2)
    period = peakNear(cycles * period, period / 4) / cycles;
  return period >= 1.9 ? period : undefined;
}

/** How many standard deviations a ratio of variances stands above 1 (Paulson 1942). */
function standardScore(ratio: number, between: number, within: number): number {
  const [a, b, root] = [2 / (9 * between), 2 / (9 * within), Math.cbrt(ratio)];
  return ((1 - b) * root - (1 - a)) / Math.sqrt(b * root * root + a);
}

/** The variance that a cycle of this length explains, or 0 when chance could do as much. */
function explainedBy(history: History, cadenceMs: number, seasonMs: number): number {
  const readings = seasonMs / cadenceMs;
  const period = Math.round(readings / Math.ceil(readings / TEST.stepsPerCycle));
  if (period < 2) return 0;
  const grid = toGrid(history, { stepMs: seasonMs / period, cadenceMs, length: TEST.steps });
  const cycles = grid.known.reduce((count, known) => count + known, 0) / period;
  if (cycles < 1.5 || grid.v.length < 10) return 0;

  const { trend, profile } = decompose(grid.v, period, grid.known);
  const rest = grid.v
    .map((v, i) => v - trend[i] - profile[i % period])
    .filter((_, i) => grid.known[i]);
  const [signal, noise] = [meanOf(profile, square), meanOf(rest, square) / (1 - 1 / cycles)];
  const [signalSteps, noiseSteps] = [profile, rest].map((part) => meanOf(changes(part), square));
  // Noise that wanders has fewer degrees of freedom. Its steps then show a cycle better.
  const memory = Math.max(1 - noiseSteps / (2 * meanOf(rest, square) || 1), 0);
  const freedom = Math.max(((period - 1) * (1 - memory ** 2)) / (1 + memory ** 2), 1.5);
  const isExpected = seasonMs === DAY_MS || (seasonMs === WEEK_MS && cadenceMs > DAY_MS / 2);
  const kind = isExpected ? 'expected' : 'searched';
  const isClear = (ratio: number, between: number) =>
    ratio > LEAST_RATIO[kind] &&
    standardScore(Math.min(ratio, 1e9), between, between * (cycles - 1)) > EVIDENCE[kind];
  const isSeason =
    isClear((cycles * signal) / noise, freedom) ||
    isClear(((cycles - 1) * signalSteps) / noiseSteps, Math.max(period / 3, 1));
  // Rounding alone can repeat, as it does along an exact line.
  return isSeason && signal > 1e-20 * meanOf(grid.v, square)
    ? Math.max(signal - noise / cycles, 0)
    : 0;
}

/** The measured period, and before it any rounder one that it may stand for. */
function roundings(seasonMs: number, cadenceMs: number): number[] {
  const whole = Math.round(seasonMs / cadenceMs) * cadenceMs;
  const minutes = Math.round(seasonMs / 60_000) * 60_000;
  return [...CALENDAR, minutes, whole, seasonMs].filter((ms) => Math.abs(ms / seasonMs - 1) < 0.03);
}

/**
 * The season's length, or null. `versions` are the series with and without its spikes: chance
 * spikes hide a season, but regular ones are one. Only lengths that `suits` accepts are tried.
 */
export function findSeason(
  versions: History[],
  cadenceMs: number,
  suits: (seasonMs: number) => boolean,
): number | null {
  const tried = new Set([DAY_MS, WEEK_MS]);
  const spanMs = versions[0].t.at(-1)! - versions[0].t[0];
  for (let stepMs = cadenceMs; ; stepMs *= ZOOM) {
    for (const history of versions) {
      const { v } = toGrid(history, { stepMs, cadenceMs, length: VIEW_STEPS });
      const period = v.length >= 10 && proposePeriod(v);
      if (period) for (const ms of roundings(period * stepMs, cadenceMs)) tried.add(ms);
    }
    if (stepMs * VIEW_STEPS >= spanMs) break;
  }
  const found = [...tried]
    .filter((ms) => ms < spanMs && suits(ms))
    .map((ms) => ({
      ms,
      explained: Math.max(...versions.map((one) => explainedBy(one, cadenceMs, ms))),
    }))
    .filter(({ explained }) => explained > 0);
  if (found.length === 0) return null;

  const best = found.reduce((a, b) => (b.explained > 1.02 * a.explained ? b : a));
  // A multiple of the true period explains as much. And the daily models know the week as well.
  const isSomeDays = best.ms > 1.5 * DAY_MS && best.ms < 4 * WEEK_MS;
  const standsIn = ({ ms, explained }: typeof best) =>
    ms === DAY_MS
      ? explained > (isSomeDays ? 0.1 : 0.8) * best.explained
      : ms < 0.75 * best.ms && explained > 0.9 * best.explained;
  const shorter = found.filter(standsIn);
  const shortest = Math.min(...shorter.map(({ ms }) => ms));
  return (shorter.find(({ ms }) => ms < 1.1 * shortest) ?? best).ms;
}
