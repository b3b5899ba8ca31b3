// What one timestamp's readings do to a watch's members.
import { judge } from './breach.js';
import type { Changes } from './changes.js';
import { learnCollapse } from './evidence/collapses.js';
import { checkHealth, nonMeasurement } from './evidence/health.js';
import { learnLateSibling, learnSiblings } from './evidence/kinship.js';
import { trackFaults } from './faults.js';
import { type Member, breachesOf, profileOf } from './member.js';
import { back, learn } from './profile.js';
import { detect } from './rule/anomaly.js';
import { SIGNS, hasBreaches } from './rule/settings.js';
import { thresholdOf } from './rule/threshold.js';
import { seekBacking } from './verdict.js';

function assess(member: Member, t: number, changes?: Changes): void {
  const settings = member.settingsAt?.(t);
  if (!settings || !hasBreaches(settings.when)) return;
  const hasVerdicts = settings.forMs === undefined;
  const findings = hasVerdicts ? checkHealth(member) : {};
  if (changes) trackFaults(member, settings, findings, t, back(profileOf(member).values), changes);
  const anomaly = settings.when.anomaly ? detect(member) : undefined;
  for (const sign of SIGNS) {
    const isWatched = settings.signs.includes(sign);
    const threshold = isWatched ? thresholdOf(member, settings, sign, anomaly) : undefined;
    if (hasVerdicts && threshold && !anomaly) learnCollapse(member, sign, threshold);
    // A breach from before the season or the rule changed must still be able to end.
    if (changes && (threshold || member.state.breaches[sign]))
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
  const measured = members.filter((member, i) => {
    const settings = member.settingsAt?.(t);
    const isPlain = settings && (settings.forMs !== undefined || !hasBreaches(settings.when));
    const findings = isPlain ? undefined : nonMeasurement(member, values[i]);
    if (!findings) learn(profileOf(member), t, values[i]);
    else if (changes && settings) trackFaults(member, settings, findings, t, values[i], changes);
    return !findings;
  });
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
