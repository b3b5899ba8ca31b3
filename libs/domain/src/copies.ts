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

/** Numbers as little-endian doubles in base64, which is several times quicker to write and read than JSON. */
export function packNumbers(numbers: number[]): string {
  return Buffer.from(Float64Array.from(numbers).buffer).toString('base64');
}

const packedNumbers = (what: string, test: (number: number) => boolean) =>
  z
    .string()
    .transform((text) => new Uint8Array(Buffer.from(text, 'base64')).buffer)
    .transform((bytes) => new Float64Array(bytes.byteLength % 8 === 0 ? bytes : new ArrayBuffer(0)))
    .refine(
      (numbers) => numbers.length > 0 && numbers.every(test),
      `must be ${what}, as doubles in base64`,
    );
const isTime = (t: number) => Number.isInteger(t) && t >= MIN_TIME && t <= MAX_TIME;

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
        t: packedNumbers('epoch milliseconds', isTime),
        v: packedNumbers('finite numbers', Number.isFinite),
      })
      .refine(({ t, v }) => t.length === v.length, 'needs a value for each time'),
  ),
});
export type CopyPage = z.output<typeof copyPageSchema>;
