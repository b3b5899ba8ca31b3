// When a sent alert ends.
import { maxHold } from './holds.js';
import type { Breach, Threshold } from './member.js';
import type { Side } from './verdict.js';

/** A reading this share of the way back from limit to floor ends an event without further ado. */
const WELL_CLEAR = 0.25;
/** An anomaly that the detector has found ordinary for this many readings is the new normal. */
const NEW_NORMAL_READINGS = 48;

/** A reading of a sent episode. Hovering at the limit, or coming straight back, keeps it open. */
export function settle(
  { member, settings, sign, changes }: Side,
  breach: Breach,
  { limit, floor }: Threshold,
  t: number,
  x: number,
): void {
  const { episode, chain, lastEventEnd = -Infinity } = breach;
  const level = Array.isArray(settings.clear) ? settings.clear[sign > 0 ? 1 : 0] : settings.clear;
  const isNewNormal = settings.when.anomaly && member.state.memory.calm >= NEW_NORMAL_READINGS;
  // Once a season or an edit has taken the limit away, the new clear level is not this alert's.
  const clearAt = level === undefined || limit === Infinity ? limit : Math.min(limit, sign * level);
  if (x > clearAt && !isNewNormal) {
    breach.clearSince = undefined;
    return;
  }
  // It is in the future if a clock has been put back.
  breach.clearSince = Math.min(breach.clearSince ?? t, t);
  const longest = maxHold(member, settings);
  const isFlapping =
    episode.startedAt - lastEventEnd < longest || (chain.pausedMs > 0 && !episode.verified);
  const isHovering =
    level === undefined && !isNewNormal && x > limit - WELL_CLEAR * Math.max(limit - floor, 0);
  const share = isFlapping ? 1 : isHovering ? 0.5 : 0;
  const damping = settings.forMs === undefined ? share * longest : 0;
  if (t - breach.clearSince < (settings.clearForMs ?? damping)) return;
  const ending =
    isNewNormal && x > clearAt ? ['ended, as this level has become the usual one'] : [];
  changes.update(member.series, episode, {
    state: 'resolved',
    endedAt: t,
    reasons: [...episode.reasons, ...ending],
  });
}
