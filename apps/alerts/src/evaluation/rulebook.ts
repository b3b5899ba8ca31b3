import { Knowledge } from '#alerting';
import { type Database, LinkEntity, RuleEntity } from '#storage';

export interface LiveRule extends RuleEntity {
  knowledge: Knowledge;
}

/** The rules and links as of one version, or a later one. */
export interface Rulebook {
  version: number;
  rules: LiveRule[];
  /** The sources that have another upstream of them. */
  linked: Set<string>;
}

export async function loadRulebook(db: Database, version: number): Promise<Rulebook> {
  const rules = await db.orm.getRepository(RuleEntity).find({ order: { id: 'ASC' } });
  const links = await db.orm.getRepository(LinkEntity).find();
  return {
    version,
    rules: rules.map((rule) => Object.assign(rule, { knowledge: new Knowledge(rule.body) })),
    linked: new Set(links.map(({ downstream }) => downstream)),
  };
}

/** If a rule was edited between the two, the time of the first change of any kind. */
export function editedAt(before: Rulebook, after: Rulebook): number | undefined {
  const known = new Map(before.rules.map(({ id, changedAt }) => [id, changedAt]));
  const changed = after.rules.filter(({ id, changedAt }) => known.get(id) !== changedAt);
  if (!changed.some(({ id }) => known.has(id))) return undefined;
  return Math.min(
    ...changed.map(({ id, createdAt, changedAt }) => (known.has(id) ? changedAt : createdAt)),
  );
}
