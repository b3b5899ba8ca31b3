// What one timestamp's readings do to a watch's members.
import { judge } from './breach.js';
import type { Changes } from './changes.js';
import { learnCollapse } from './evidence/collapses.js';
import { HEALTHY, checkHealth, nonMeasurement } from './evidence/health.js';
import { learnLateSibling, learnSiblings } from './evidence/kinship.js';
import { trackFaults } from './faults.js';
import { type Member, breachesOf, profileOf } from './member.js';
import { back, learn, learnPace } from './profile.js';
import { detect } from './rule/anomaly.js';
import { SIGNS, hasBreaches, slotOf } from './rule/settings.js';
import { thresholdOf } from './rule/threshold.js';
import { seekBacking } from './verdict.js';

/** Learns a reading, and returns whether it was a measurement at all. */
function take(member: Member, t: number, value: number, changes?: Changes): boolean {
  const settings = member.settingsAt?.(t);
  const isUnchecked = settings && (settings.forMs !== undefined || !hasBreaches(settings.when));
  const findings = isUnchecked ? undefined : nonMeasurement(member, value);
  if (!findings) (member.isPlain ? learnPace : learn)(profileOf(member), t, value);
  else if (changes && settings) trackFaults(member, settings, findings, t, value, changes);
  return !findings;
}

function assess(member: Member, t: number, changes?: Changes): void {
  const settings = member.settingsAt?.(t);
  if (!settings || !hasBreaches(settings.when)) return;
  const hasVerdicts = settings.forMs === undefined;
  const findings = hasVerdicts ? checkHealth(member) : HEALTHY;
  if (changes) trackFaults(member, settings, findings, t, back(profileOf(member).values), changes);
  const anomaly = settings.when.anomaly ? detect(member) : undefined;
  for (const sign of SIGNS) {
    const isWatched = settings.signs.includes(sign);
    const threshold = isWatched ? thresholdOf(member, settings, sign, anomaly) : undefined;
    if (hasVerdicts && threshold && !anomaly) learnCollapse(member, sign, threshold);
    // A breach from before the season or the rule changed must still be able to end.
    if (changes && (threshold || member.state.breaches[slotOf(sign)]))
      judge({ member, settings, sign, changes }, threshold, threshold && anomaly);
    if (hasVerdicts && isWatched) learnSiblings(member, sign, anomaly ? undefined : threshold);
  }
}

/** Siblings can arrive in separate requests: late evidence can still confirm, but never retract. */
function reconsider(member: Member, t: number, changes: Changes): void {
  for (const breach of breachesOf(member)) {
    const { episode, sign, lastAt } = breach;
    if (episode.verdict === 'event' || t > (episode.endedAt ?? Infinity)) continue;
    seekBacking({ member, settings: member.settingsAt!(lastAt), sign, changes }, breach, t);
  }
}

/**
 * Every series learns its reading before any is judged, so their order does not matter.
 * Without `changes`, the readings are history: they are learned, and raise nothing.
 */
export function step(t: number, members: Member[], values: number[], changes?: Changes): void {
  let measured = members;
  for (let i = 0; i < members.length; i++)
    if (!take(members[i], t, values[i], changes))
      measured = measured.filter((one) => one !== members[i]);
  for (const member of measured) assess(member, t, changes);
  if (!changes) return;
  for (const sibling of measured) {
    for (const member of sibling.dependents) {
      if (back(profileOf(member).times) === t && measured.includes(member)) continue;
      learnLateSibling(member, sibling, t);
      reconsider(member, t, changes);
    }
  }
}
