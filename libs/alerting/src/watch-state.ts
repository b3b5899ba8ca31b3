// What a watch saves, and what of that still holds when its rule or its source has changed.
import { newArrivals } from './arrivals.js';
import { type DiagnosisState, newDiagnosis } from './diagnosis/diagnosis.js';
import { updateWitnesses } from './evidence/siblings.js';
import { type Member, type MemberState, breachesOf, newMemory } from './member.js';
import type { Knowledge } from './rule/knowledge.js';
import { hasBreaches } from './rule/settings.js';
import type { Silence } from './silence.js';

/** Raise this with any change to what a `WatchState` or a lookout holds. State of another version is dropped. */
export const WATCH_STATE_VERSION = 2;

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
  /** It follows no unnamed sibling. Make it anew, wide, as soon as one of those moves. */
  isNarrow: boolean;
}

/** `members`, by series id, already hold their saved states. */
export function carryOver(
  { rule: { when }, digest }: Knowledge,
  members: Map<number, Member>,
  saved: WatchState | undefined,
  isNarrow: boolean,
): WatchState {
  const isNew = (id: number) => !saved?.members.has(id);
  for (const member of members.values()) {
    const { state, settingsAt } = member;
    if (!settingsAt || !hasBreaches(when))
      Object.assign(state, { breaches: {}, earlier: [], faults: {} });
    if (!settingsAt || !when.silent) state.quietSince = undefined;
    if (saved?.digest !== digest) state.memory.sides = {};
    if (!when.forecast) state.warning = undefined;
    for (const breach of breachesOf(member)) updateWitnesses(member, breach, isNew);
  }
  return {
    digest,
    revisedAt: saved?.revisedAt ?? 0,
    isNarrow,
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

/** What a watch keeps while it sleeps: its past episodes, and what a warm-up may not reach back to. */
export function asleep(state: WatchState, selected: Member[]): WatchState {
  const members = selected.map(({ series, state: own }): [number, MemberState] => [
    series.id,
    { ...own, memory: newMemory(own.memory), arrivals: newArrivals(), quietSince: undefined },
  ]);
  return { ...state, members: new Map(members), isCold: true, isNarrow: false };
}
