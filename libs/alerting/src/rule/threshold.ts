// Every condition but silence comes down to a threshold on the readings, fixed or moving.
import type { AnomalyReason } from '#algorithms';
import { type Member, type Threshold, profileOf, sideOf } from '../member.js';
import { back } from '../profile.js';
import { anomalyThreshold } from './anomaly.js';
import type { Settings, Sign } from './settings.js';

/** A window is remembered in at most this many parts, however fast the series. */
const WINDOW_PARTS = 64;

/** A rule's own limit in this direction, if it has one. */
export function fixedLimit({ when }: Settings, sign: Sign): number | undefined {
  const { above, below } = when.forecast ?? when;
  const limit = sign > 0 ? (above ?? when.outside?.[1]) : (below ?? when.outside?.[0]);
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

/** The usual level under a limit. After a long event it is over the limit, so the latest low stands in. */
function floorUnder(member: Member, sign: Sign, limit: number): number {
  const { low, high, values } = profileOf(member);
  const floor = sign > 0 ? low : -high;
  if (!(floor >= limit)) return floor;
  return sign > 0 ? Math.min(floor, ...values) : Math.min(floor, -Math.max(...values));
}

/** The threshold for the latest reading. Call it once for each reading and sign, as it also learns. */
export function thresholdOf(
  member: Member,
  settings: Settings,
  sign: Sign,
  anomaly?: AnomalyReason,
): Threshold | undefined {
  const limit = fixedLimit(settings, sign);
  if (limit !== undefined) return { limit, floor: floorUnder(member, sign, limit) };
  const change = sign > 0 ? settings.when.rises : settings.when.falls;
  if (change) {
    const floor = trough(member, sign, settings.withinMs!);
    return { limit: floor + change.by, floor };
  }
  return anomaly && anomalyThreshold(member, sign, anomaly);
}
