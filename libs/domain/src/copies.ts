// `stillwell migrate` reads an old table and sends it in pages. The server keeps how far it got.
import { z } from 'zod';
import { Batch } from './batch.js';
import { InputError, messageOf } from './errors.js';
import { tagsSchema, textSchema } from './fields.js';
import { seriesKey } from './series.js';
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

const copyPageSchema = z.strictObject({
  after: textSchema.nullable(),
  lastId: textSchema,
  unmapped: z.int().min(0),
  overwrite: z.boolean().default(false),
  unit: textSchema.optional(),
  series: z.array(z.object({ metric: z.string(), tags: tagsSchema })),
  readings: z.int().min(0),
});
export type CopyPage = z.output<typeof copyPageSchema>;

const BYTES_PER_READING = 20;

/** A line of JSON, and then the batch's columns as they lie in memory, which need no parsing. */
export function encodePage(
  page: Omit<z.input<typeof copyPageSchema>, 'series' | 'readings'>,
  batch: Batch,
): Buffer[] {
  const series = batch.series.map(({ metric, tags }) => ({ metric, tags }));
  const line = JSON.stringify({ ...page, series, readings: batch.length });
  // Spaces make the doubles start at a multiple of 8 bytes, so that they can be read in place.
  const spaces = ' '.repeat(7 - (Buffer.byteLength(line) % 8));
  const columns = [batch.t, batch.v, batch.index].map((column) =>
    Buffer.from(column.buffer, 0, batch.length * column.BYTES_PER_ELEMENT),
  );
  return [Buffer.from(`${line}${spaces}\n`), ...columns];
}

export function decodePage(body: Buffer): [CopyPage, Batch] {
  try {
    const at = body.indexOf('\n') + 1;
    const page = copyPageSchema.parse(JSON.parse(body.toString('utf8', 0, at)));
    if (body.length - at !== page.readings * BYTES_PER_READING)
      throw new Error(`its size does not fit ${page.readings} readings`);
    const rest = body.subarray(at);
    const { buffer, byteOffset } = rest.byteOffset % 8 === 0 ? rest : new Uint8Array(rest);
    const batch = new Batch(0);
    const length = (batch.length = page.readings);
    batch.t = new Float64Array(buffer, byteOffset, length);
    batch.v = new Float64Array(buffer, byteOffset + 8 * length, length);
    batch.index = new Uint32Array(buffer, byteOffset + 16 * length, length);
    for (const { metric, tags } of page.series) batch.addSeries(seriesKey(metric, tags));
    checkReadings(batch);
    return [page, batch];
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? z.prettifyError(error).slice(0, 500) : messageOf(error);
    throw new InputError(`The body is not a page of readings: ${cause}`);
  }
}

function checkReadings({ series, index, t, v, length }: Batch): void {
  for (let i = 0; i < length; i++) {
    const isTime = Number.isInteger(t[i]) && t[i] >= MIN_TIME && t[i] <= MAX_TIME;
    if (!isTime || !Number.isFinite(v[i]) || index[i] >= series.length)
      throw new Error(`reading ${i + 1} needs a series, epoch milliseconds and a finite value`);
  }
}
