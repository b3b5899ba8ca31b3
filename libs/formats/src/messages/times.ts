// The times in devices' JSON.
import { Temporal } from 'temporal-polyfill';
import { MAX_TIME, MIN_TIME, quote } from '#domain';
import { DECIMAL, Refusal } from '../parsed.js';

const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,]*(Z|[+-][\d:]+)?$/i;

/** Seconds, milliseconds, microseconds or nanoseconds, whichever gives a date near ours. */
function fromEpoch(count: number): number {
  const size = Math.abs(count);
  if (size < 2 ** 32) return Math.round(count * 1000);
  // Nanoseconds are rounded when parsed as JSON, and could otherwise fall just short of their millisecond.
  const micros = size < 1e14 ? count * 1000 : size < 1e17 ? count : Math.round(count / 1000);
  return Math.floor(micros / 1000);
}

function fromText(text: string, timezone: string | undefined, arrived: number): number {
  const [isTime, offset] = ISO_TIME.exec(text) ?? [];
  if (!isTime) return NaN;
  if (!offset && !timezone)
    throw new Refusal(`the time ${quote(text)} has no offset. Set timezone, or useArrivalTime`);
  try {
    if (offset) return Temporal.Instant.from(text).epochMilliseconds;
    // A time in the repeated autumn hour is the one nearer to its arrival.
    const local = Temporal.PlainDateTime.from(text);
    const [earlier, later] = (['earlier', 'later'] as const).map(
      (disambiguation) => local.toZonedDateTime(timezone!, { disambiguation }).epochMilliseconds,
    );
    return arrived < (earlier + later) / 2 ? earlier : later;
  } catch {
    return NaN;
  }
}

export function readTime(given: unknown, timezone: string | undefined, arrived: number): number {
  const text = String(given);
  const t = DECIMAL.test(text) ? fromEpoch(Number(text)) : fromText(text, timezone, arrived);
  if (t >= MIN_TIME && t <= MAX_TIME) return t + 0;
  throw new Refusal(
    `the time ${quote(text)} is neither an epoch count nor ISO 8601. Set timeKey, or useArrivalTime`,
  );
}
