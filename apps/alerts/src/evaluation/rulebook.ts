import { Knowledge } from '#alerting';
import type { StoredModel } from '#domain';
import { type Database, LinkEntity, RuleEntity, findModel, loadModel } from '#storage';

export interface LiveRule extends RuleEntity {
  knowledge: Knowledge;
}

/** The rules and links as of one version, or a later one. */
export interface Rulebook {
  version: number;
  rules: LiveRule[];
  /** The sources that have another upstream of them. */
  linked: Set<string>;
  /** The newest version of each that a rule names. */
  models: Map<string, StoredModel>;
}

/** A model can be large, so one that `known` has is not loaded again. */
async function loadModels(
  db: Database,
  rules: RuleEntity[],
  known?: Rulebook['models'],
): Promise<Rulebook['models']> {
  const models: Rulebook['models'] = new Map();
  for (const name of new Set(rules.flatMap(({ body }) => body.when.fault?.model ?? []))) {
    const newest = await findModel(db, name);
    const loaded = known?.get(name);
    if (newest)
      models.set(
        name,
        loaded?.info.version === newest.version ? loaded : await loadModel(db, name),
      );
  }
  return models;
}

export async function loadRulebook(
  db: Database,
  version: number,
  before?: Rulebook,
): Promise<Rulebook> {
  const rules = await db.orm.getRepository(RuleEntity).find({ order: { id: 'ASC' } });
  const links = await db.orm.getRepository(LinkEntity).find();
  const models = await loadModels(db, rules, before?.models);
  return {
    version,
    models,
    rules: rules.map((rule) =>
      Object.assign(rule, {
        knowledge: new Knowledge(rule.body, models.get(rule.body.when.fault?.model ?? '')),
      }),
    ),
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
