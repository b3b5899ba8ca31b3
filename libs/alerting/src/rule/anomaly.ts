// Turns what the anomaly detector finds into a threshold, so that it is judged like any breach.
import {
  ANOMALY_THRESHOLD,
  type AnomalyReason,
  createDetector,
  explainLast,
  median,
  scoreNext,
} from '#algorithms';
import { formatDuration } from '#domain';
import { type Breach, type Member, type Threshold, breachesOf, profileOf } from '../member.js';
import { CLEAR_MOVE, back } from '../profile.js';
import { amount, reading } from '../words.js';
import type { Sign } from './settings.js';

/** The median of this many readings is a level that no spike has moved. */
const LEVEL_READINGS = 5;

const signOf = ({ direction }: AnomalyReason): Sign => (direction === 'high' ? 1 : -1);
const isAveraged = ({ feature }: AnomalyReason) => feature === 'level' || feature === 'daily';
const levelBefore = (member: Member) =>
  median(profileOf(member).values.slice(-LEVEL_READINGS - 1, -1));

/** Feeds the detector the latest reading, and says why it is a new anomaly, if it is one. */
export function detect(member: Member): AnomalyReason | undefined {
  const { memory, breaches } = member.state;
  const detector = (memory.detector ??= createDetector());
  const score = scoreNext(detector, back(memory.profile.times), back(memory.profile.values));
  const reason = explainLast(detector);
  memory.calm = reason ? 0 : memory.calm + 1;
  if (!reason || score >= ANOMALY_THRESHOLD) return reason ?? undefined;

  // The detector keeps quiet after an alarm. If that was a glitch, nobody has been told yet.
  const [latest] = Object.values(breaches).sort((a, b) => b.lastAt - a.lastAt);
  if (!reason.isRepeat || latest?.episode.state !== 'suppressed') return undefined;
  if (!isAveraged(reason)) return reason;
  // An average stays raised by the glitch itself, so the readings must be well ahead of it.
  const { values, usual } = memory.profile;
  const sign = signOf(reason);
  const lead = Math.min(sign * levelBefore(member), sign * back(values)) - sign * reason.observed;
  return reason.feature === 'level' && lead > CLEAR_MOVE * usual ? reason : undefined;
}

/** An average has already lasted by the time that it stands out, unless one spike lifted it. */
export function isSustained(member: Member, anomaly: AnomalyReason): boolean {
  const { values, usual } = profileOf(member);
  const lead = signOf(anomaly) * (back(values) - levelBefore(member));
  return (
    isAveraged(anomaly) && lead <= Math.max(Math.abs(anomaly.observed - anomaly.usual), 2 * usual)
  );
}

export function describeAnomaly(
  { feature, direction, observed, usual, unbeatenSinceMs }: AnomalyReason,
  member: Member,
): string {
  const { sensor } = member;
  const what = {
    value: `read ${reading(observed, sensor)}, against a usual ${reading(usual, sensor)}`,
    step: `changed by ${amount(observed, sensor)} in one reading`,
    level: `has lately averaged ${reading(observed, sensor)}, against a usual ${reading(usual, sensor)}`,
    daily: `has lately been ${amount(Math.abs(observed), sensor)} ${observed > 0 ? 'above' : 'below'} the usual for the time of day`,
  }[feature];
  if (unbeatenSinceMs === null) return what;
  const span = formatDuration(back(profileOf(member).times) - unbeatenSinceMs);
  return `${what}, the ${feature === 'value' || feature === 'level' ? `${direction}est` : 'most'} in ${span}`;
}

/** Coming back from an anomaly in the other direction is no new one. */
function isReturn(member: Member, sign: Sign): boolean {
  const { times, values } = profileOf(member);
  return breachesOf(member).some(
    ({ sign: other, episode, limit, floor }) =>
      other !== sign &&
      (episode.endedAt ?? Infinity) >= back(times, LEVEL_READINGS) &&
      other * back(values) > floor - (limit - floor),
  );
}

/** An anomaly lasts while the series stays over halfway from where it was to where it went. */
export function anomalyThreshold(
  member: Member,
  sign: Sign,
  anomaly: AnomalyReason,
): Threshold | undefined {
  if (sign !== signOf(anomaly) || isReturn(member, sign)) return undefined;
  const x = sign * back(profileOf(member).values);
  const rise = sign * (anomaly.observed - anomaly.usual);
  const floor = anomaly.feature === 'step' ? sign * levelBefore(member) : x - rise;
  return x > floor ? { limit: floor / 2 + x / 2, floor } : undefined;
}

/** The threshold of a second anomaly, if the latest step alone is taller than all of the sent one. */
export function outgrown(member: Member, { sign, episode, floor }: Breach): Threshold | undefined {
  const { values } = profileOf(member);
  const [x, before] = [sign * back(values), sign * back(values, 1)];
  const isTaller = x - before > sign * episode.value - floor && x > sign * episode.value;
  // The steps of a steady climb are all one anomaly.
  const isSudden = x - before > CLEAR_MOVE * Math.abs(back(values, 1) - back(values, 2));
  return isTaller && isSudden ? { limit: before / 2 + x / 2, floor: before } : undefined;
}
