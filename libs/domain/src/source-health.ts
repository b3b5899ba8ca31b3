import { z } from 'zod';
import { alertSchema } from './alerts.js';
import { textSchema } from './fields.js';
import { sourceSchema } from './sources.js';

/** Worst first. */
export const healthSchema = z.enum([
  'event',
  'approaching',
  'silent',
  'sensor-fault',
  'pending',
  'calm',
]);
export type Health = z.output<typeof healthSchema>;

export const sourceHealthQuerySchema = z.strictObject({
  q: textSchema
    .optional()
    .describe('Words that must all occur in its name=value pairs, in any letter case'),
  health: healthSchema.optional(),
  isLinked: z.stringbool().optional().describe('At an end of a link'),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  offset: z.coerce.number().pipe(z.int32().min(0)).default(0),
});
export type SourceHealthQuery = z.output<typeof sourceHealthQuerySchema>;

const sourceHealthSchema = sourceSchema.extend({
  health: healthSchema.describe('By its worst open alert, and calm with none'),
  openAlerts: z.int(),
  worst: alertSchema.nullable(),
  warning: alertSchema.nullable().describe('Of the event upstream that is due here first'),
  lastReadingAt: z.int().nullable(),
});
export type SourceHealth = z.output<typeof sourceHealthSchema>;

export const sourceHealthAnswerSchema = z.object({
  total: z.int().describe('How many match, on all pages'),
  sources: z.array(sourceHealthSchema),
});
export type SourceHealthAnswer = z.output<typeof sourceHealthAnswerSchema>;
