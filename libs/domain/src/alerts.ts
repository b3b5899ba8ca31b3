import { z } from 'zod';
import { idSchema, pageSchema, tagsSchema } from './fields.js';
import { severitySchema } from './rules.js';

export const verdictSchema = z.enum(['event', 'sensor-fault', 'glitch']);
export type Verdict = z.output<typeof verdictSchema>;

const alertStateSchema = z.enum(['pending', 'firing', 'resolved', 'suppressed']);

/** What the state machine knows of one series' episode of meeting a rule. */
const episodeSchema = z.object({
  state: alertStateSchema,
  verdict: verdictSchema.nullable().describe('Null while pending'),
  verified: z.boolean().describe('False for an event sent only because its hold ran out'),
  late: z.boolean().describe('The episode was already over when its readings arrived'),
  reasons: z.array(z.string()),
  value: z.number().describe('The most extreme reading so far'),
  startedAt: z.int(),
  notifiedAt: z.int().nullable(),
  endedAt: z.int().nullable(),
});
export type Episode = z.output<typeof episodeSchema>;

export const alertSchema = z.object({
  id: z.int(),
  ruleId: z.int(),
  rule: z.string(),
  condition: z.string().describe('For people to read, such as "above 25"'),
  severity: severitySchema,
  metric: z.string(),
  tags: tagsSchema,
  ...episodeSchema.shape,
});
export type Alert = z.output<typeof alertSchema>;

export const alertQuerySchema = pageSchema.extend({
  state: alertStateSchema.optional(),
  verdict: verdictSchema.optional(),
  ruleId: idSchema.optional(),
});
export type AlertQuery = z.output<typeof alertQuerySchema>;
