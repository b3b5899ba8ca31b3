// Schemas for the fields that several requests share.
import { z } from 'zod';
import { LIMITS } from './limits.js';
import { isStorable } from './series.js';
import { DAY, DURATION_PATTERN, MAX_TIME, MIN_TIME, durationMs } from './time.js';

export const textSchema = z
  .string()
  .min(1)
  .max(LIMITS.nameLength)
  .refine(isStorable, 'must be valid text without NUL');

export const tagsSchema = z.record(z.string(), z.string());

export const durationSchema = z
  .string()
  .max(32)
  .regex(DURATION_PATTERN, 'must be a duration such as 90s, 15m or 2h')
  .refine((text) => durationMs(text) <= 366 * DAY, 'must be at most 366d');

const TIME_HINT = 'must be epoch milliseconds, a date, or an ISO 8601 time with Z or an offset';

export const timeSchema = z
  .union(
    [
      z.int(),
      z
        .string()
        .regex(/^-?\d+$/)
        .transform(Number),
      z
        .union([
          z.iso.datetime({ offset: true }),
          z.iso.datetime({ offset: true, precision: z.TimePrecision.Minute }),
          z.iso.date(),
        ])
        .transform(Date.parse),
    ],
    TIME_HINT,
  )
  // A bound beyond every possible reading means the same as one just beyond them.
  .transform((t) => Math.min(Math.max(t, MIN_TIME), MAX_TIME + 1));

export const rangeFields = { from: timeSchema.optional(), to: timeSchema.optional() };

export function checkRange(context: z.core.ParsePayload<{ from?: number; to?: number }>): void {
  const { from, to } = context.value;
  if (from !== undefined && to !== undefined && from > to) {
    context.issues.push({ code: 'custom', path: ['to'], input: to, message: 'is before from' });
  }
}

/** A query parameter that may be repeated. */
export const listParam = z
  .union([textSchema, z.array(textSchema)])
  .transform((value) => [value].flat());

/** Repeated `tag=name=value` parameters, as each name's values. */
export const tagParam = listParam.transform((pairs, context) => {
  const tags = new Map<string, string[]>();
  for (const pair of pairs) {
    const [, name, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (name) tags.set(name, [...(tags.get(name) ?? []), value]);
    else context.addIssue(`${JSON.stringify(pair)} must read name=value`);
  }
  return Object.fromEntries(tags);
});

export const idSchema = z.coerce.number().pipe(z.int32().positive());

export const pageSchema = z.strictObject({
  limit: z.coerce.number().int().min(1).max(10_000).default(1000),
  before: idSchema.optional().describe('Only ids below this one, to fetch the next page'),
});
export type Page = z.output<typeof pageSchema>;
