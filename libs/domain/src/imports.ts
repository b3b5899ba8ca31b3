import { z } from 'zod';
import { listParam, tagParam, tagsSchema, textSchema } from './fields.js';
import type { SeriesKey } from './series.js';

const switchParam = z.union([z.boolean(), z.stringbool()]);
export const timeUnitSchema = z.enum(['s', 'ms', 'us', 'ns', 'excel']);
export const dateOrderSchema = z.enum(['dmy', 'mdy', 'ymd']);

/** How to read a file. Messages name each option as the CLI spells it. */
export const readOptionsSchema = z.strictObject({
  timezone: textSchema.optional().describe('IANA zone or offset, for times that carry none'),
  missing: listParam.optional().describe('Further cell texts that mean "no reading"'),
  columns: listParam.optional().describe('Import only these columns'),
  skipColumns: listParam.optional().describe('Leave out these columns'),
  timeColumns: listParam.optional().describe('The time column, or a date and a time column'),
  timeUnit: timeUnitSchema
    .optional()
    .describe('For times that are numbers: counted from 1970, or spreadsheet serial days'),
  dateOrder: dateOrderSchema.optional().describe('How to read 01/02/03'),
  decimal: z.enum(['point', 'comma']).optional().describe('The decimal mark'),
  encoding: textSchema.optional().describe('Text encoding, such as windows-1251'),
  sheet: textSchema.optional().describe('The sheet of a workbook'),
  seriesColumn: textSchema.optional().describe("The column that names each row's metric"),
  tagColumns: listParam.optional().describe('Columns whose cells become tags'),
  rename: listParam
    .refine((pairs) => pairs.every((pair) => /^.+=[^=]+$/s.test(pair)), 'must read old=new')
    .optional()
    .describe('old=new, to store a metric under another name. In old, * is any text'),
  keepLast: switchParam
    .optional()
    .describe('Of rows that share a time but differ in text, keep the last'),
  strict: switchParam.optional().describe('Refuse the whole file for one bad row or cell'),
});

const importTagsParam = tagParam
  .refine((tags) => Object.values(tags).every((values) => values.length === 1), 'repeats a name')
  .transform((tags) => Object.fromEntries(Object.entries(tags).map(([k, [v]]) => [k, v])));

/** The query of `POST /api/v1/imports`. */
export const importOptionsSchema = readOptionsSchema.extend({
  tag: importTagsParam.default({}).describe('name=value, added to every series'),
  mapping: textSchema.optional().describe('A saved mapping, which fills in the other options'),
  overwrite: switchParam.default(false).describe('Allow stored values and units to change'),
});
export type ImportOptions = z.output<typeof importOptionsSchema>;

export const importReportSchema = z.object({
  format: z.string(),
  readings: z.int().describe('Readings stored. A repeated time counts once'),
  missing: z.int().describe('Cells that held no reading'),
  duplicated: z.int().describe("Readings that repeat a series' time. The last is kept"),
  refused: z.int().describe('Rows and cells that could not be read'),
  lines: z
    .object({ missing: z.array(z.int()), duplicated: z.array(z.int()), refused: z.array(z.int()) })
    .describe('The first lines on which each occurs'),
  refusals: z.array(z.string()).describe('The place and cause of the first refusals'),
  columns: z.array(
    z.object({
      name: z.string(),
      role: z.enum(['time', 'readings', 'metric', 'tag', 'unit', 'flags', 'left out']),
    }),
  ),
  series: z.array(
    z.object({
      metric: z.string(),
      tags: tagsSchema,
      unit: z.string().optional(),
      readings: z.int(),
      first: z.int(),
      last: z.int(),
      min: z.number(),
      max: z.number(),
      flags: z.array(z.string()).optional().describe('The quality flags that occur'),
    }),
  ),
  notes: z.array(z.string()).describe('What was left out or assumed'),
});
export type ImportReport = z.output<typeof importReportSchema>;

/** `to` is exclusive. */
export interface FlagRange {
  from: number;
  to: number;
  flag: string;
}

/** What a file says of a series besides its readings. */
export interface SeriesFacts {
  key: SeriesKey;
  unit?: string;
  /** Present when the file has a column for them, and so speaks for its whole time range. */
  flags?: FlagRange[];
}

/** `Deg C`, `degC` and `°C` are one unit. */
export function isSameUnit(a: string, b: string): boolean {
  const plain = (unit: string) =>
    unit
      .normalize('NFKC')
      .toLowerCase()
      .replace(/deg(rees?)?|[°\s^_]/g, '')
      .replace('μ', 'u');
  return plain(a) === plain(b);
}
