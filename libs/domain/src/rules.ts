import { z } from 'zod';
import { durationSchema, textSchema } from './fields.js';
import { selectionSchema } from './selection.js';

export const severitySchema = z.enum(['info', 'warning', 'critical']);
export type Severity = z.output<typeof severitySchema>;

const conditionSchema = z.union(
  [z.strictObject({ above: z.number() }), z.strictObject({ below: z.number() })],
  'must be {"above": number} or {"below": number}',
);
export type Condition = z.output<typeof conditionSchema>;

export const ruleRequestSchema = z.strictObject({
  name: textSchema,
  select: selectionSchema,
  when: conditionSchema,
  severity: severitySchema.default('warning'),
  maxHold: durationSchema
    .optional()
    .describe("The longest a breach is held. By default it follows the series' cadence"),
});
export type RuleRequest = z.output<typeof ruleRequestSchema>;

export const ruleSchema = z.object({ id: z.int(), ...ruleRequestSchema.shape, createdAt: z.int() });
export type Rule = z.output<typeof ruleSchema>;
