import { z } from 'zod';
import { textSchema } from './fields.js';

export const matcherSchema = z.union(
  [textSchema, z.array(textSchema).min(1), z.strictObject({ glob: textSchema })],
  'must be text, a list of texts or {"glob": "…"}',
);
export type Matcher = z.output<typeof matcherSchema>;

export const selectionSchema = z.strictObject({
  metric: matcherSchema.optional(),
  tags: z.record(textSchema, matcherSchema).optional(),
  exact: z.boolean().optional().describe('Only series that have no other tags'),
});
export type Selection = z.output<typeof selectionSchema>;
