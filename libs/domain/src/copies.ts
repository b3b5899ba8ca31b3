// `stillwell migrate` reads an old table and sends it in pages. The server keeps how far it got.
import { z } from 'zod';
import { tagsSchema, textSchema } from './fields.js';
import { MAX_TIME, MIN_TIME } from './time.js';

export const copyRequestSchema = z.strictObject({
  name: textSchema.describe('Names the table and metric. The same name resumes'),
  settings: textSchema.describe('A digest of the mapping, which must not change midway'),
  restart: z.boolean().default(false).describe('Begin again at the first row'),
});
export type CopyRequest = z.output<typeof copyRequestSchema>;

export const copyProgressSchema = z.object({
  id: z.int(),
  lastId: z.string().nullable().describe('The id of the last row that was read'),
  rows: z.int().describe('Rows read, in all runs'),
  unmapped: z.int().describe('Rows that gave no reading'),
  repeated: z.int().describe('Readings whose time was already stored'),
});
export type CopyProgress = z.output<typeof copyProgressSchema>;

export const copyStartSchema = copyProgressSchema.extend({
  series: z.array(z.object({ metric: z.string(), tags: tagsSchema, last: z.int() })),
});
export type CopyStart = z.output<typeof copyStartSchema>;

export const copyCheckSchema = copyProgressSchema.extend({
  series: z.int(),
  stored: z.int().describe('Readings that these series hold, counted afresh'),
});
export type CopyCheck = z.output<typeof copyCheckSchema>;

/** Checked in one loop, as a schema for each number is slow. */
const numbers = (what: string, test: (item: unknown) => boolean) =>
  z.custom<number[]>(
    (list) => Array.isArray(list) && list.every(test),
    `must be a list of ${what}`,
  );
const isTime = (t: unknown) =>
  Number.isInteger(t) && Number(t) >= MIN_TIME && Number(t) <= MAX_TIME;

export const copyPageSchema = z.strictObject({
  after: textSchema.nullable(),
  lastId: textSchema,
  unmapped: z.int().min(0),
  overwrite: z.boolean().default(false),
  unit: textSchema.optional(),
  series: z.array(
    z
      .strictObject({
        metric: z.string(),
        tags: tagsSchema,
        t: numbers('epoch milliseconds', isTime),
        v: numbers('finite numbers', Number.isFinite),
      })
      .refine(({ t, v }) => t.length === v.length && t.length > 0, 'needs a value for each time'),
  ),
});
export type CopyPage = z.output<typeof copyPageSchema>;
