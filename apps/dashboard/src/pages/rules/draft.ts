// A rule while it is being typed: an empty number is NaN, and some fields are still JSON text.
import type { Rule, RuleRequest } from '#domain';
import { DURATION_PATTERN, messageOf } from '#domain/light';

export const JSON_FIELDS = { sensor: 'What is known of the sensors', overrides: 'Overrides' };
type JsonField = keyof typeof JSON_FIELDS;

export type Draft = Omit<RuleRequest, JsonField> & Record<JsonField, string>;

const textOf = (value?: object) => (value ? JSON.stringify(value, null, 2) : '');

export function draftOf(rule: RuleRequest & Partial<Rule>): Draft {
  const { id: _id, set: _set, createdAt: _createdAt, ...request } = rule;
  return { ...request, sensor: textOf(rule.sensor), overrides: textOf(rule.overrides) };
}

function parsed<Field extends JsonField>(draft: Draft, field: Field): RuleRequest[Field] {
  try {
    return JSON.parse(draft[field].trim() || 'null') ?? undefined;
  } catch (error) {
    throw new Error(`${JSON_FIELDS[field]}: ${messageOf(error)}`, { cause: error });
  }
}

const DURATIONS = new Set(['within', 'silent', 'clearFor', 'maxHold', 'for']);

function checkFilled(value: unknown, name = ''): void {
  if (Number.isNaN(value)) throw new Error('A number is still missing.');
  if (typeof value === 'string' && DURATIONS.has(name) && !DURATION_PATTERN.test(value))
    throw new Error(`${JSON.stringify(value)} is not a duration such as 90s, 15m or 2h.`);
  if (typeof value === 'object' && value !== null)
    for (const [key, part] of Object.entries(value)) checkFilled(part, key);
}

/** Throws for what is plainly unfinished. The server checks the rest. */
export function ruleOf(draft: Draft): RuleRequest {
  const { when, clear, clearFor, maxHold } = draft;
  checkFilled({ when: { ...when, fault: undefined }, clear, clearFor, maxHold, for: draft.for });
  return { ...draft, sensor: parsed(draft, 'sensor'), overrides: parsed(draft, 'overrides') };
}
