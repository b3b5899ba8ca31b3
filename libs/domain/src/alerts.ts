import { z } from 'zod';
import { idSchema, pageSchema, tagsSchema } from './fields.js';
import { alertStateSchema, episodeSchema, verdictSchema } from './episodes.js';

export const alertSchema = z.object({
  id: z.int(),
  ruleId: z.int(),
  rule: z.string(),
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
