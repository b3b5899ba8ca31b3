import { z } from 'zod';
import { listParam, tagParam, tagsSchema, textSchema } from './fields.js';

/** The query of `POST /api/v1/imports`. Messages name each option as the CLI spells it. */
export const importOptionsSchema = z.strictObject({
  timezone: textSchema.optional().describe('IANA zone or offset, for times that carry none'),
  missing: listParam.default([]).describe('Further cell texts that mean "no reading"'),
  columns: listParam.optional().describe('Import only these columns'),
  tag: tagParam
    .refine((tags) => Object.values(tags).every((values) => values.length === 1), 'repeats a name')
    .transform((tags) => Object.fromEntries(Object.entries(tags).map(([k, [v]]) => [k, v])))
    .default({})
    .describe('name=value, added to every series'),
  overwrite: z.stringbool().default(false).describe('Allow stored values to change'),
});
export type ImportOptions = z.output<typeof importOptionsSchema>;

export const importReportSchema = z.object({
  format: z.string(),
  readings: z.int().describe('Readings stored, repeated times included'),
  missing: z.int().describe('Cells that held no reading'),
  series: z.array(
    z.object({
      metric: z.string(),
      tags: tagsSchema,
      readings: z.int(),
      first: z.int(),
      last: z.int(),
    }),
  ),
  notes: z.array(z.string()).describe('What was left out, and why'),
});
export type ImportReport = z.output<typeof importReportSchema>;
