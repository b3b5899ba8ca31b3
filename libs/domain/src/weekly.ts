import { Temporal } from 'temporal-polyfill';
import { z } from 'zod';

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;

const clockSchema = z.iso.time({ precision: -1, error: 'must be a time of day, such as 22:00' });

/** Hours that come back every week. They end on the next day unless `to` is later than `from`. */
export const weeklySchema = z.strictObject({
  from: clockSchema,
  to: clockSchema,
  days: z
    .array(z.enum(WEEKDAYS))
    .min(1)
    .optional()
    .describe('The days on which they begin. By default, all'),
});
export type Weekly = z.output<typeof weeklySchema>;

/** By Temporal, which will use it. Intl would also pass ambiguous names such as IST. */
function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Temporal.ZonedDateTime(0n, timeZone));
  } catch {
    return false;
  }
}

export const zoneNameSchema = z
  .string()
  .max(64)
  .refine(isTimeZone, 'must be a time zone, such as America/Denver');
