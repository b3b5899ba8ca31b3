// Checks on the sensor itself, after the QARTOD real-time quality tests.
import { type Check, type Sensor, formatDuration } from '#domain';
import { type Member, profileOf } from '../member.js';
import { MEMORY, back, valueAt } from '../profile.js';
import { amount, reading } from '../words.js';
import { nameOf } from './siblings.js';

/** All negative: a positive code such as 9999 could be a real reading, or a sensor at its maximum. */
const COMMON_SENTINELS = new Set([
  -999, -999.9, -999.99, -6999, -7999, -9999, -9999.9, -99_999, -999_999,
]);
const OUT_OF_RANGE_READINGS = 3;
const FLAT = { fewestReadings: 10, timesLongest: 3, chance: 1e-9, history: 16, nearZero: 0.2 };
const ERRATIC = { window: 12, reversals: 7, timesUsual: 8 };
const TWIN_READINGS = 12;

export type Findings = Partial<Record<Check, string>>;

/** A series that really wanders near a code, such as a power flow, passes through it in small steps. */
export const isErrorCode = (value: number, previous: number) =>
  COMMON_SENTINELS.has(value) && !(previous < value / 2);

/** Why a reading is no measurement at all, if it is none. Such a reading is never learned or alerted on. */
export function nonMeasurement(
  member: Member,
  value: number,
  previous = back(profileOf(member).values),
): Findings | undefined {
  const { sensor } = member;
  if (isErrorCode(value, previous) || sensor.sentinels?.includes(value))
    return { sentinel: `reported ${value}, a logger's code for no reading` };
  const { min = -Infinity, max = Infinity } = sensor.possible ?? {};
  if (value >= min && value <= max) return undefined;
  return {
    impossible: `read ${reading(value, sensor)}, and nothing ${value < min ? `below ${min}` : `above ${max}`} is possible`,
  };
}

export function outOfRange(sensor: Sensor, value: number): string | undefined {
  const { min = -Infinity, max = Infinity } = sensor.range ?? {};
  if (value > min && value < max) return undefined;
  return `${reading(value, sensor)} is at or past the sensor's ${value <= min ? `minimum of ${min}` : `maximum of ${max}`}`;
}

/** A run of one value is a fault only if this series' own past makes it implausible. */
function flatLine(member: Member): string | undefined {
  const { health, profile } = member.state.memory;
  const { restsAt = [] } = member.sensor;
  const [t, value] = [back(profile.times), back(profile.values)];
  const history = profile.count - health.flatRun - 1;
  const isImplausible = (run: number) =>
    history >= FLAT.history &&
    run >= Math.max(FLAT.fewestReadings, FLAT.timesLongest * health.longestRun) &&
    health.repeatShare ** run < FLAT.chance;

  if (value !== back(profile.values, 1)) {
    const run = isImplausible(health.flatRun) ? 0 : health.flatRun;
    const weight = Math.min((run + 1) / Math.min(profile.count, MEMORY), 1);
    health.repeatShare += (run / (run + 1) - health.repeatShare) * weight;
    health.longestRun = Math.max(health.longestRun * (1 - 0.1 / MEMORY), run);
    health.flatRun = 0;
    health.flatSince = t;
    return undefined;
  }
  // In time the frozen value is all that is remembered of the series, and that is no recovery.
  const known = member.state.faults['flat-line']?.episode;
  health.flatRun++;
  if (known?.state === 'firing' && known.value === value) return known.reasons[0];
  if (!isImplausible(health.flatRun) || value === 0 || restsAt === 'any' || restsAt.includes(value))
    return undefined;
  // A solar sensor at night and an idle host both rest at the bottom of their range, near zero.
  const isNearZero = Math.abs(value) <= FLAT.nearZero * profile.high;
  if (isNearZero && profile.sample.values.every((sampled) => sampled >= value)) return undefined;
  const before = Math.round(health.longestRun) + 1;
  return `has read exactly ${value} for ${health.flatRun + 1} readings (${formatDuration(t - health.flatSince)}), where its longest run before was ${before}`;
}

function erratic(member: Member): string | undefined {
  const { health, profile } = member.state.memory;
  const { values, usual, low, high } = profile;
  const [a, b, c] = [back(values), back(values, 1), back(values, 2)];
  const swing = Math.min(Math.abs(a - b), Math.abs(b - c));
  // A storm is noisy too, but its swings are small beside its height.
  const height = Math.max(Math.abs(b - low), Math.abs(b - high));
  const isWild =
    (a - b) * (b - c) < 0 && usual > 0 && swing > ERRATIC.timesUsual * usual && swing > height / 2;
  health.swings = ((health.swings << 1) | Number(isWild)) & (2 ** ERRATIC.window - 1);
  let reversals = 0;
  for (let bits = health.swings; bits > 0; bits &= bits - 1) reversals++;
  if (reversals < ERRATIC.reversals) return undefined;
  return `swung back and forth ${reversals} times in ${ERRATIC.window} readings, each by over ${ERRATIC.timesUsual} times its usual change of ${amount(usual, member.sensor)}`;
}

function drift(member: Member): string | undefined {
  const [twin] = member.twins;
  if (!twin) return undefined;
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
  const range = outOfRange(member.sensor, back(profile.values));
  health.outOfRange = range ? health.outOfRange + 1 : 0;
  return {
    range: health.outOfRange >= OUT_OF_RANGE_READINGS ? range : undefined,
    'flat-line': flatLine(member),
    erratic: erratic(member),
    drift: drift(member),
  };
}
