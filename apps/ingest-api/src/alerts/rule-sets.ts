import { isDeepStrictEqual } from 'node:util';
import { Knowledge, faultClasses } from '#alerting';
import { InputError, type RuleChange, type RuleRequest, quote } from '#domain';
import { type Database, RuleEntity, findModel } from '#storage';

/** Checks what the schema cannot know: a preset's roles, and a model's name and classes. */
export async function checkRule(db: Database, body: RuleRequest, place = ''): Promise<void> {
  const { fault } = new Knowledge(body).rule.when;
  if (!fault) return;
  const model = fault.model === undefined ? undefined : await findModel(db, fault.model);
  if (fault.model !== undefined && !model)
    throw new InputError(
      `${place}when.fault.model: there is no model ${quote(fault.model)}. Train it first.`,
    );
  const classes = faultClasses(model);
  const stray = Object.keys(fault.repairs ?? {}).find((name) => !classes.includes(name));
  if (stray !== undefined) {
    throw new InputError(
      `${place}when.fault.repairs: ${quote(stray)} is no class of fault here. There are: ${classes.join(', ')}.`,
    );
  }
}

function differences(
  before: Partial<RuleRequest>,
  after: Partial<RuleRequest>,
): RuleChange['fields'] {
  const fields = new Set([...Object.keys(after), ...Object.keys(before)]) as Set<keyof RuleRequest>;
  return [...fields]
    .filter((field) => field !== 'name' && !isDeepStrictEqual(before[field], after[field]))
    .map((field) => ({ field, before: before[field], after: after[field] }));
}

/** Makes a set's rules equal to `wanted`, matching them by name. Rules outside the set are left alone. */
export function applyRuleSet(
  db: Database,
  set: string,
  wanted: RuleRequest[],
  dryRun: boolean,
): Promise<RuleChange[]> {
  return db.orm.transaction(async (manager) => {
    // Every change to the rules updates this row, so holding it keeps other changes out.
    await manager.query('SELECT FROM rules_version FOR UPDATE');
    const rules = manager.getRepository(RuleEntity);
    const stored = new Map((await rules.findBy({ set })).map((rule) => [rule.body.name, rule]));
    const changes: RuleChange[] = [];
    for (const body of wanted) {
      const old = stored.get(body.name);
      stored.delete(body.name);
      const fields = differences(old?.body ?? {}, body);
      changes.push({
        action: !old ? 'create' : fields.length > 0 ? 'update' : 'keep',
        name: body.name,
        fields,
      });
      if (dryRun || fields.length === 0) continue;
      await (old ? rules.update({ id: old.id }, { body }) : rules.insert({ set, body }));
    }
    for (const { id, body } of stored.values()) {
      changes.push({ action: 'delete', name: body.name, fields: differences(body, {}) });
      if (!dryRun) await rules.delete({ id });
    }
    return changes;
  });
}
