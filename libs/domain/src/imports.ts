import { z } from 'zod';
import { listParam, tagParam, tagsSchema, textSchema } from './fields.js';

/** The query of `POST /api/v1/imports`. Messages name each option as the CLI spells it. */
export const importOptionsSchema = z.strictObject({
  timezone: textSchema.optional().describe('IANA zone or offset, for times that carry none'),
  missing: listParam.default([]).describe('Further cell texts that mean "no reading"'),
  columns: listParam.optional().describe('Import only these columns'),
  skipColumns: listParam.optional().describe('Leave out these columns'),
  timeColumns: listParam.optional().describe('The time column, or a date and a time column'),
  timeUnit: z
    .enum(['s', 'ms', 'us', 'ns', 'excel'])
    .optional()
    .describe('For times that are numbers: counted from 1970, or spreadsheet serial days'),
  dateOrder: z.enum(['dmy', 'mdy', 'ymd']).optional().describe('How to read 01/02/03'),
  decimal: z.enum(['point', 'comma']).optional().describe('The decimal mark'),
  encoding: textSchema.optional().describe('Text encoding, such as windows-1251'),
  seriesColumn: textSchema.optional().describe("The column that names each row's metric"),
  tagColumns: listParam.optional().describe('Columns whose cells become tags'),
  keepLast: z
    .stringbool()
    .optional()
    .describe('Of rows that share a time but differ in text, keep the last'),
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
