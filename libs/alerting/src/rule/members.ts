// Chooses which of a source's series a rule must follow, and joins them up.
import { type RuleRequest, type Series, keyOf, selects } from '#domain';
import { type Member, type MemberState, newMemberState } from '../member.js';
import type { Knowledge, SiblingName } from './knowledge.js';
import { hasBreaches, isPlain, settingsOf } from './settings.js';

/** Among more siblings than this, one would often move by chance. They must then be named. */
const MAX_CANDIDATES = 12;
/** Shared, as most of a member's lists are empty. */
const NONE: never[] = [];

const usesEvidence = (rule: RuleRequest) => hasBreaches(rule.when) && rule.for === undefined;

/** Whether the rule may follow a whole source, to learn which siblings are worth hearing. */
export const mayLearnSiblings = (rule: RuleRequest, source: Series[]) =>
  usesEvidence(rule) && source.length <= MAX_CANDIDATES + 1;

/** Where a name fits several series, it means those with the same tags as the one that asks, if any. */
function siblingFinder(knowledge: Knowledge, source: Series[]) {
  const tagsOf = ({ tags }: Series) => keyOf({ metric: '', tags });
  const found = new Map<SiblingName, { all: Series[]; byTags: Map<string, Series[]> }>();
  return (name: SiblingName, of: Series): Series[] => {
    if (!found.has(name)) {
      const all = knowledge.named(name, source);
      const byTags = new Map<string, Series[]>();
      for (const series of all)
        byTags.set(tagsOf(series), [...(byTags.get(tagsOf(series)) ?? []), series]);
      found.set(name, { all, byTags });
    }
    const { all, byTags } = found.get(name)!;
    const others = (some: Series[] = []) => some.filter((series) => series !== of);
    const alike = others(byTags.get(tagsOf(of)));
    return alike.length > 0 || all.length > MAX_CANDIDATES ? alike : others(all);
  };
}

/** `source` is all the series of one source. Members come in order of id. */
export function chooseMembers(
  knowledge: Knowledge,
  source: Series[],
  learnsSiblings: boolean,
  saved?: Map<number, MemberState>,
): Member[] {
  const { rule } = knowledge;
  const members = new Map<Series, Member>();
  const join = (series: Series): Member => {
    let member = members.get(series);
    if (member) return member;
    const isSelected = selects(rule.select, series);
    member = {
      series,
      state: saved?.get(series.id) ?? newMemberState(),
      sensor: knowledge.sensorOf(series, isSelected),
      settingsAt: isSelected ? settingsOf(rule, series) : undefined,
      isPlain: isPlain(rule),
      named: NONE,
      candidates: NONE,
      hazards: NONE,
      twins: NONE,
      dependents: NONE,
      runs: undefined,
      upstream: NONE,
    };
    members.set(series, member);
    return member;
  };

  const siblingsOf = siblingFinder(knowledge, source);
  for (const series of source.filter((one) => selects(rule.select, one))) {
    const own = join(series);
    if (!usesEvidence(rule)) continue;
    const find = (name: SiblingName) => siblingsOf(name, series).map(join);
    const { confirmedBy, unreliableWhen = [], twin } = own.sensor;
    own.named = (confirmedBy ?? []).flatMap((name) =>
      find(name).map((member) => ({ member, moves: name.moves })),
    );
    own.hazards = unreliableWhen.flatMap((hazard) =>
      find(hazard).map((member) => ({ ...hazard, member })),
    );
    own.twins = twin ? find(twin) : [];
    if (
      learnsSiblings &&
      own.named.length === 0 &&
      confirmedBy?.length !== 0 &&
      mayLearnSiblings(rule, source)
    ) {
      own.candidates = source.filter((other) => other !== series).map(join);
    }
    const witnesses = [...own.named.map(({ member }) => member), ...own.candidates, ...own.twins];
    for (const sibling of new Set(witnesses)) {
      if (sibling.dependents === NONE) sibling.dependents = [own];
      else sibling.dependents.push(own);
    }
  }
  return [...members.values()].sort((a, b) => a.series.id - b.series.id);
}
