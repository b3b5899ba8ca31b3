import { z } from 'zod';
import { tagsSchema } from './fields.js';
import { LIMITS } from './limits.js';
import { runFields } from './run-fields.js';
import { selectionSchema } from './selection.js';

const rankRequestSchema = z.strictObject({
  kind: z.literal('rank'),
  select: selectionSchema.default({}),
  ...runFields,
  method: z.literal('sampling').default('sampling'),
  top: z
    .union(
      [z.int().min(1).max(LIMITS.rowsPerRun), z.literal('all')],
      `must be "all" or a whole number from 1 to ${LIMITS.rowsPerRun}`,
    )
    .default(100),
  on: z.enum(['residual', 'value']).default('residual'),
  samples: z.int().min(1).max(100).default(10).describe('Draws whose scores are averaged'),
  sampleSize: z.int().min(2).max(1000).default(20),
});
export type RankRequest = z.output<typeof rankRequestSchema>;

export const rankRowSchema = z.object({
  metric: z.string(),
  tags: tagsSchema,
  t: z.int(),
  v: z.number(),
  score: z.number(),
});
export type RankRow = z.output<typeof rankRowSchema>;

export const OUTLIER_REQUESTS = [rankRequestSchema] as const;
