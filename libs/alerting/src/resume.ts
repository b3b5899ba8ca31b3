// Takes up a stored alert again, when the state that held it open can no longer be read.
import type { Episode } from '#domain';
import { newBreach } from './breach.js';
import { newWarning } from './forecast/warning.js';
import type { Member } from './member.js';
import { describeCondition, slotOf } from './rule/settings.js';
import type { Silence } from './silence.js';

export function resumeEpisode(member: Member, episode: Episode, silences: Silence[]): void {
  const { state, series } = member;
  const settings = member.settingsAt!(episode.startedAt);
  const { when, signs } = settings;
  if (episode.check) state.faults[episode.check] = { episode, passed: 0, isRecurring: false };
  else if (when.silent) silences.push({ episode, seriesIds: [series.id] });
  else if (when.forecast) state.warning = { ...newWarning(), episode };
  else {
    const sign =
      signs.find((one) => describeCondition(when, one) === episode.condition) ?? signs[0];
    // The rule's own limit takes over at the next reading. An anomaly ends once it is off its peak.
    const peak = sign * episode.value;
    const earlier = state.breaches[slotOf(sign)];
    if (earlier) state.earlier.push(earlier);
    state.breaches[slotOf(sign)] = newBreach(member, sign, { limit: peak, floor: peak }, episode);
  }
}
