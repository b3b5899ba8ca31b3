// What runs find, for subscribers.
import { z } from 'zod';
import { tagsSchema } from './fields.js';

/** A run publishes no more than this many, the highest scores first. */
export const FINDINGS_PER_RUN = 5000;

/**
 * Any kind of run may put a list of these in its summary, as `findings`. Those of automatic and
 * scheduled runs are published, unless one of the same subject and type that overlaps it has been.
 */
export const findingSchema = z.object({
  type: z.string().describe('Such as `outlier` or `frozen`'),
  subject: z
    .enum(['series', 'source'])
    .describe('What it is about. For a source, the series is the one that contributed most'),
  seriesId: z.int(),
  metric: z.string(),
  tags: tagsSchema,
  from: z.int(),
  to: z.int().describe('Exclusive'),
  gapMs: z.number().optional().describe('One that comes this close in time is the same finding'),
  t: z.int().describe('Its most telling reading'),
  v: z.number(),
  score: z.number(),
  condition: z.string().describe('Completes "the series was …"'),
  reasons: z.array(z.string()),
});
export type Finding = z.output<typeof findingSchema>;
