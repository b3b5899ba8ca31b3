// Checks on the sensor itself, after the QARTOD real-time quality tests.
import { type Check, type Sensor, formatDuration } from '#domain';
import { type Member, type Runs, profileOf } from '../member.js';
import { MEMORY, back, valueAt } from '../profile.js';
import { amount, reading } from '../words.js';
import { nameOf } from './siblings.js';

/** All negative: a positive code such as 9999 could be a real reading, or a sensor at its maximum. */
const COMMON_SENTINELS = new Set([
  -999, -999.9, -999.99, -6999, -7999, -9999, -9999.9, -99_999, -999_999,
]);
const HIGHEST_SENTINEL = Math.max(...COMMON_SENTINELS);
const OUT_OF_RANGE_READINGS = 3;
const FLAT = { fewestReadings: 10, timesLongest: 3, chance: 1e-9, history: 16, nearZero: 0.2 };
export const ERRATIC = { window: 12, reversals: 7, timesUsual: 8 };
const TWIN_READINGS = 12;

export type Findings = Partial<Record<Check, string>>;

export const HEALTHY: Readonly<Findings> = {};

/** A series that really wanders near a code, such as a power flow, passes through it in small steps. */
export const isErrorCode = (value: number, previous: number) =>
  value <= HIGHEST_SENTINEL && COMMON_SENTINELS.has(value) && !(previous < value / 2);

/** Why a reading is no measurement at all, if it is none. Such a reading is never learned or alerted on. */
export function nonMeasurement(
  member: Member,
  value: number,
  previous = back(profileOf(member).values),
): Findings | undefined {
  const { sensor } = member;
  if (isErrorCode(value, previous) || sensor.sentinels?.includes(value))
    return { sentinel: `reported ${value}, a logger's code for no reading` };
  if (!sensor.possible) return undefined;
  const { min = -Infinity, max = Infinity } = sensor.possible;
  if (value >= min && value <= max) return undefined;
  return {
    impossible: `read ${reading(value, sensor)}, and nothing ${value < min ? `below ${min}` : `above ${max}`} is possible`,
  };
}

export function outOfRange(sensor: Sensor, value: number): string | undefined {
  if (!sensor.range) return undefined;
  const { min = -Infinity, max = Infinity } = sensor.range;
  if (value > min && value < max) return undefined;
  return `${reading(value, sensor)} is at or past the sensor's ${value <= min ? `minimum of ${min}` : `maximum of ${max}`}`;
}

export const NO_RUNS: Readonly<Runs> = { flatRun: 0, longestRun: 0, repeatShare: 0 };

/** Of a run of one value, which followed `history` readings. */
export function isImplausible(runs: Runs, run: number, history: number): boolean {
  return (
    run >= FLAT.fewestReadings &&
    history >= FLAT.history &&
    run >= FLAT.timesLongest * runs.longestRun &&
    runs.repeatShare ** run < FLAT.chance
  );
}

/** The series' `count`th reading differs from the one before. */
export function endRun(runs: Runs, count: number): void {
  const { flatRun } = runs;
  const run = isImplausible(runs, flatRun, count - flatRun - 1) ? 0 : flatRun;
  const weight = Math.min((run + 1) / Math.min(count, MEMORY), 1);
  runs.repeatShare += (run / (run + 1) - runs.repeatShare) * weight;
  runs.longestRun = Math.max(runs.longestRun * (1 - 0.1 / MEMORY), run);
  runs.flatRun = 0;
}

/** A run of one value is a fault only if this series' own past makes it implausible. */
function flatLine(member: Member): string | undefined {
  const { health, profile } = member.state.memory;
  const t = back(profile.times);
  const value = back(profile.values);
  if (value !== back(profile.values, 1)) {
    endRun(health, profile.count);
    health.flatSince = t;
    return undefined;
  }
  // In time the frozen value is all that is remembered of the series, and that is no recovery.
  const known = member.state.faults['flat-line']?.episode;
  const history = profile.count - ++health.flatRun;
  if (known?.state === 'firing' && known.value === value) return known.reasons[0];
  if (!isImplausible(health, health.flatRun, history)) return undefined;
  const { restsAt = [] } = member.sensor;
  if (value === 0 || restsAt === 'any' || restsAt.includes(value)) return undefined;
  // A solar sensor at night and an idle host both rest at the bottom of their range, near zero.
  const isNearZero = Math.abs(value) <= FLAT.nearZero * profile.high;
  if (isNearZero && profile.sample.values.every((sampled) => sampled >= value)) return undefined;
  const before = Math.round(health.longestRun) + 1;
  return `has read exactly ${value} for ${health.flatRun + 1} readings (${formatDuration(t - health.flatSince)}), where its longest run before was ${before}`;
}

/** Whether `b` lies beyond both its neighbours, by more than `size`. */
export const isReversal = (a: number, b: number, c: number, size: number) =>
  Math.min(Math.abs(a - b), Math.abs(b - c)) > size && (a - b) * (b - c) < 0;

export const withSwing = (swings: number, isWild: boolean) =>
  ((swings << 1) | (isWild ? 1 : 0)) & ((1 << ERRATIC.window) - 1);

function reversalsIn(swings: number): number {
  let reversals = 0;
  for (let bits = swings; bits > 0; bits &= bits - 1) reversals++;
  return reversals;
}

export const isErratic = (swings: number) => reversalsIn(swings) >= ERRATIC.reversals;

function erratic(member: Member): string | undefined {
  const { health, profile } = member.state.memory;
  const { values, usual, low, high } = profile;
  const middle = back(values, 1);
  // A storm is noisy too, but its swings are small beside its height.
  const height = Math.max(Math.abs(middle - low), Math.abs(middle - high));
  const wild = Math.max(ERRATIC.timesUsual * usual, height / 2);
  health.swings = withSwing(
    health.swings,
    usual > 0 && isReversal(back(values), middle, back(values, 2), wild),
  );
  if (!isErratic(health.swings)) return undefined;
  return `swung back and forth ${reversalsIn(health.swings)} times in ${ERRATIC.window} readings, each by over ${ERRATIC.timesUsual} times its usual change of ${amount(usual, member.sensor)}`;
}

function drift(member: Member): string | undefined {
  if (member.twins.length === 0) return undefined;
  const [twin] = member.twins;
  const { health, profile } = member.state.memory;
  const { tolerance } = member.sensor.twin!;
  // The twin's reading may be on its way, and on a slope its last one would look like a gap.
  const t = back(profile.times);
  const at = Math.min(t, back(profileOf(twin).times));
  const isFresh = !Number.isNaN(valueAt(profileOf(twin), t));
  const gap = isFresh ? valueAt(profile, at) - valueAt(profileOf(twin), at) : NaN;
  // Clipped, so that one spike in either sensor is not drift.
  if (!Number.isNaN(gap))
    health.twinGap +=
      (Math.max(-3 * tolerance, Math.min(gap, 3 * tolerance)) - health.twinGap) / TWIN_READINGS;
  if (Math.abs(health.twinGap) <= tolerance) return undefined;
  const apart = Number.isNaN(gap) ? health.twinGap : gap;
  return `has drifted ${amount(Math.abs(apart), member.sensor)} ${apart > 0 ? 'above' : 'below'} its twin ${nameOf(twin, member)}, and the tolerance is ${tolerance}`;
}

/** Learns from the latest reading, and gives each check that it fails. */
export function checkHealth(member: Member): Findings {
  const { health, profile } = member.state.memory;
  const outside = outOfRange(member.sensor, back(profile.values));
  health.outOfRange = outside ? health.outOfRange + 1 : 0;
  const range = health.outOfRange >= OUT_OF_RANGE_READINGS ? outside : undefined;
  const frozen = flatLine(member);
  const swinging = erratic(member);
  const drifting = drift(member);
  if (!(range ?? frozen ?? swinging ?? drifting)) return HEALTHY;
  return {
    range,
    'flat-line': frozen,
    erratic: swinging,
    drift: drifting,
  };
}
