// Every condition but silence comes down to a threshold on the readings, fixed or moving.
import {
  ANOMALY_THRESHOLD,
  type AnomalyReason,
  createDetector,
  explainLast,
  median,
  scoreNext,
} from '#algorithms';
import { formatDuration } from '#domain';
import { type Member, type Threshold, profileOf, sideOf } from '../member.js';
import { back } from '../profile.js';
import { amount } from '../words.js';
import type { Settings, Sign } from './settings.js';

/** A window is remembered in at most this many parts, however fast the series. */
const WINDOW_PARTS = 64;

/** A rule's own limit in this direction, if it has one. */
export function fixedLimit({ when }: Settings, sign: Sign): number | undefined {
  const limit = sign > 0 ? (when.above ?? when.outside?.[1]) : (when.below ?? when.outside?.[0]);
  return limit === undefined ? undefined : sign * limit;
}

/** The lowest level in the window before the latest reading. Learns that reading's predecessor. */
function trough(member: Member, sign: Sign, withinMs: number): number {
  const { times, values } = profileOf(member);
  const { troughs } = sideOf(member, sign);
  const t = back(times);
  if (values.length < 2) return NaN;
  // Each reading counts as the median of it and its neighbours, or a dip's end would be a rise.
  const [a, b, c] = [sign * back(values), sign * back(values, 1), sign * back(values, 2)];
  const x = values.length < 3 ? b : Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
  while (troughs.length > 0 && troughs[troughs.length - 1].x >= x) troughs.pop();
  const at = back(times, 1);
  if (!(at - (troughs.at(-1)?.t ?? NaN) < withinMs / WINDOW_PARTS)) troughs.push({ t: at, x });
  while (troughs.length > 0 && troughs[0].t < t - withinMs) troughs.shift();
  // With readings further apart than the window, take the change to have been steady.
  return troughs.length > 0 ? troughs[0].x : a - ((a - x) * withinMs) / (t - at);
}

/** Feeds the detector the latest reading, and says why it is a new anomaly, if it is one. */
export function detect(member: Member): AnomalyReason | undefined {
  const { memory } = member.state;
  const detector = (memory.detector ??= createDetector());
  const score = scoreNext(detector, back(memory.profile.times), back(memory.profile.values));
  const reason = explainLast(detector);
  memory.calm = reason ? 0 : memory.calm + 1;
  return score >= ANOMALY_THRESHOLD && reason ? reason : undefined;
}

/** The averaged features have already lasted by the time that they stand out. */
export const isSustained = ({ feature }: AnomalyReason) =>
  feature === 'level' || feature === 'daily';

export function describeAnomaly(
  { feature, direction, observed, usual, unbeatenSinceMs }: AnomalyReason,
  member: Member,
): string {
  const { sensor } = member;
  const what = {
    value: `read ${amount(observed, sensor)}, against a usual ${amount(usual, sensor)}`,
    step: `changed by ${amount(observed, sensor)} in one reading`,
    level: `has lately averaged ${amount(observed, sensor)}, against a usual ${amount(usual, sensor)}`,
    daily: `has lately been ${amount(Math.abs(observed), sensor)} ${observed > 0 ? 'above' : 'below'} the usual for the time of day`,
  }[feature];
  if (unbeatenSinceMs === null) return what;
  const span = formatDuration(back(profileOf(member).times) - unbeatenSinceMs);
  return `${what}, the ${feature === 'value' || feature === 'level' ? `${direction}est` : 'most'} in ${span}`;
}

/** An anomaly lasts while the series stays over halfway from where it was to where it went. */
function anomalyThreshold(
  member: Member,
  sign: Sign,
  anomaly: AnomalyReason,
): Threshold | undefined {
  if (sign > 0 !== (anomaly.direction === 'high')) return undefined;
  const { values } = profileOf(member);
  const x = sign * back(values);
  const rise = sign * (anomaly.observed - anomaly.usual);
  const floor = anomaly.feature === 'step' ? sign * median(values.slice(-6, -1)) : x - rise;
  return x > floor ? { limit: floor / 2 + x / 2, floor } : undefined;
}

/** The threshold for the latest reading. Call it once for each reading and sign, as it also learns. */
export function thresholdOf(
  member: Member,
  settings: Settings,
  sign: Sign,
  anomaly?: AnomalyReason,
): Threshold | undefined {
  const { low, high } = profileOf(member);
  const limit = fixedLimit(settings, sign);
  if (limit !== undefined) return { limit, floor: sign > 0 ? low : -high };
  const change = sign > 0 ? settings.when.rises : settings.when.falls;
  if (change) {
    const floor = trough(member, sign, settings.withinMs!);
    return { limit: floor + change.by, floor };
  }
  return anomaly && anomalyThreshold(member, sign, anomaly);
}
