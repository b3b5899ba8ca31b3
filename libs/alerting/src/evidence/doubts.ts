// Each reason to hold a breach. Adding one is a function here and a name in `Doubt`.
import { nearestDistance } from '#algorithms';
import { durationMs, formatDuration } from '#domain';
import {
  type Breach,
  type Doubt,
  type Member,
  type Threshold,
  profileOf,
  sideOf,
} from '../member.js';
import { CLEAR_MOVE, back, valueAt } from '../profile.js';
import type { Sign } from '../rule/settings.js';
import { amount, reading, round } from '../words.js';
import { COLLAPSE_DAYS, habitDays } from './collapses.js';
import { outOfRange } from './health.js';
import { nameOf } from './siblings.js';

/** A jump stands out by this share of the way from floor to limit, as it may only just pass it. */
const JUMP_SHARE = 0.8;
const HABIT_DAYS = 2;
/** A pause of this many cadences is a gap. Probes often read wrong as they start up. */
const GAP_CADENCES = 4;

/** The latest reading of a breach. `step` is its change, multiplied by the sign. */
interface Reading extends Threshold {
  sign: Sign;
  t: number;
  value: number;
  step: number;
  gapMs: number;
}

const DOUBTS: Record<Doubt, (member: Member, reading: Reading) => string | undefined> = {
  jump(member, { sign, t, step, limit, floor }) {
    const { sample, unmatchedSince, cadence, usual } = profileOf(member);
    // The sampling outlier score: how far the step is from the nearest of a sample of past steps.
    const score = nearestDistance(Float64Array.from(sample.steps).sort(), sign * step);
    // An earlier spike in the sample must not make this one ordinary.
    const surprise = Math.max(score, step - CLEAR_MOVE * usual);
    if (!(step > 0 && surprise > JUMP_SHARE * Math.abs(limit - floor))) return undefined;
    const record =
      t - unmatchedSince > 10 * cadence
        ? `, the largest in ${formatDuration(t - unmatchedSince)}`
        : '';
    const outlier = score === surprise ? ` (outlier score ${round(score)})` : '';
    return `${sign > 0 ? 'jumped' : 'dropped'} ${amount(step, member.sensor)} in one reading${record}${outlier}`;
  },
  rate({ sensor }, { step, gapMs }) {
    const { by, within } = sensor.fastestChange ?? {};
    if (!by || !within || !(step > by * Math.max(gapMs / durationMs(within), 1))) return undefined;
    return `changed ${amount(step, sensor)} in ${formatDuration(gapMs)}, faster than the plausible ${by} in ${within}`;
  },
  gap(member, { gapMs }) {
    const { cadence } = profileOf(member);
    if (!(gapMs > GAP_CADENCES * cadence)) return undefined;
    return `came after a gap of ${formatDuration(gapMs)}, where ${formatDuration(cadence)} is usual`;
  },
  collapses(member, { sign }) {
    const count = sideOf(member, sign).collapses.length;
    return count > 0
      ? `spiked and came straight back ${count === 1 ? 'once' : `${count} times`} in the last ${COLLAPSE_DAYS} days`
      : undefined;
  },
  habit(member, { sign, t }) {
    const days = habitDays(sideOf(member, sign).collapses, t);
    return days >= HABIT_DAYS
      ? `spiked at this time of day on ${days} of the last ${COLLAPSE_DAYS} days`
      : undefined;
  },
  range: ({ sensor }, { value }) => outOfRange(sensor, value),
  condition(member, { t }) {
    for (const { member: sibling, name, above = Infinity, below = -Infinity } of member.hazards) {
      const value = valueAt(profileOf(sibling), t);
      if (value > above || value < below)
        return `${name} is likely: ${nameOf(sibling, member)} is ${amount(value, sibling.sensor)}`;
    }
    return undefined;
  },
  fault({ state: { faults } }) {
    const fault = [faults['flat-line'], faults.erratic, faults.drift].find(
      (one) => one?.episode.state === 'firing',
    );
    return fault && `the sensor looks faulty: ${fault.episode.reasons[0]}`;
  },
  twin(member, { t, value }) {
    const isApart = (twin: Member) =>
      Math.abs(value - valueAt(profileOf(twin), t)) > member.sensor.twin!.tolerance;
    const twin = member.twins.find(isApart);
    return (
      twin &&
      `its twin ${nameOf(twin, member)} reads ${reading(valueAt(profileOf(twin), t), member.sensor)}`
    );
  },
};

/** Adds what the latest reading gives cause for. A doubt stays for the rest of the breach. */
export function addDoubts(member: Member, { sign, limit, floor, doubts }: Breach): void {
  const { times, values } = profileOf(member);
  const [t, value] = [back(times), back(values)];
  const latest = {
    sign,
    t,
    value,
    step: sign * (value - back(values, 1)),
    gapMs: t - back(times, 1),
    limit,
    floor,
  };
  for (const doubt of Object.keys(DOUBTS) as Doubt[]) {
    const reason = doubts[doubt] ?? DOUBTS[doubt](member, latest);
    if (reason) doubts[doubt] = reason;
  }
}
