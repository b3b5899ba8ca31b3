// What a watch saves, and what of that still holds when its rule or its source has changed.
import { type DiagnosisState, newDiagnosis } from './diagnosis/diagnosis.js';
import { updateWitnesses } from './evidence/siblings.js';
import { type Member, type MemberState, breachesOf } from './member.js';
import type { Knowledge } from './rule/knowledge.js';
import { hasBreaches } from './rule/settings.js';
import type { Silence } from './silence.js';

/** Raise this with any change to what a `WatchState` holds. State of another version is dropped. */
export const WATCH_STATE_VERSION = 1;

/** Plain data, with NaN and typed arrays. */
export interface WatchState {
  /** Of the rule that the memories were built under. */
  digest: number;
  members: Map<number, MemberState>;
  silences: Silence[];
  diagnosis?: DiagnosisState;
  /** The latest change to the members' stored past that the memories know of. */
  revisedAt: number;
  /** The members' memories must be rebuilt from storage before the next reading is judged. */
  isCold: boolean;
  /** To save memory, it follows no unnamed sibling. Make it anew, awake, before it judges a breach. */
  isDozing: boolean;
}

/** `members`, by series id, already hold their saved states. */
export function carryOver(
  { rule: { when }, digest }: Knowledge,
  members: Map<number, Member>,
  saved: WatchState | undefined,
  isDozing: boolean,
): WatchState {
  const isNew = (id: number) => !saved?.members.has(id);
  for (const member of members.values()) {
    const { state, settingsAt } = member;
    if (!settingsAt || !hasBreaches(when))
      Object.assign(state, { breaches: {}, earlier: [], faults: {} });
    if (!settingsAt || !when.silent) state.quietSince = undefined;
    if (!when.forecast) state.warning = undefined;
    for (const breach of breachesOf(member)) updateWitnesses(member, breach, isNew);
  }
  return {
    digest,
    revisedAt: saved?.revisedAt ?? 0,
    isDozing,
    members: new Map(Array.from(members, ([id, { state }]) => [id, state])),
    silences: when.silent
      ? (saved?.silences ?? []).filter(({ seriesIds }) => members.get(seriesIds[0])?.settingsAt)
      : [],
    diagnosis: when.fault && (saved?.diagnosis ?? newDiagnosis()),
    isCold:
      !saved ||
      saved.isCold ||
      saved.digest !== digest ||
      [...members.keys()].some(isNew) ||
      // A classifier's windows have a column for each member.
      (when.fault !== undefined && members.size < saved.members.size),
  };
}
