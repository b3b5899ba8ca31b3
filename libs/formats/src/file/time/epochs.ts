import { DAY, SECOND, type ImportOptions } from '#domain';
import { parseNumber } from '../numbers.js';
import { parseDate } from './dates.js';
import { expandCompact, stampShape } from './stamps.js';

export type TimeUnit = NonNullable<ImportOptions['timeUnit']>;

const PER_SECOND = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };
const EXCEL_EPOCH = Date.UTC(1899, 11, 30);

/** Epoch milliseconds (a clock's reading for `excel`), or NaN. */
export function parseEpoch(text: string, unit: TimeUnit): number {
  // Nanoseconds do not fit a double, so digits are dropped before the number is made.
  if (unit === 'ns' && /^\d{7,}$/.test(text)) return Number(text.slice(0, -6));
  const value = parseNumber(text, /^[^,.]*,[^,.]*$/.test(text) ? 'comma' : 'point');
  // Serial days are saved with too few digits to hold milliseconds.
  if (unit === 'excel') return EXCEL_EPOCH + Math.round((value * DAY) / SECOND) * SECOND;
  if (unit === 's') return Math.round(value * SECOND);
  return Math.floor(value / (PER_SECOND[unit] / SECOND));
}

/**
 * The unit that puts the number between 1973 and 2128, or as far before 1970. At most one does.
 * Smaller numbers are more likely counters, elapsed seconds or spreadsheet days.
 */
export function likelyUnit(size: number): TimeUnit | undefined {
  const units = ['s', 'ms', 'us', 'ns'] as const;
  return units.find((unit) => size >= 1e8 * PER_SECOND[unit] && size < 5e9 * PER_SECOND[unit]);
}

/** Whether `t` was written in another unit than `before`, which makes it a thousand times larger or smaller. */
export function changedUnit(before: number, t: number): boolean {
  const size = Math.abs(t);
  return size >= 5e12 || (size < 5e9 && Math.abs(before) > 100 * size && !!likelyUnit(before));
}

/** Whether digits such as 20240131 or 202401311015 spell a date of the last or this century. */
export function isCompactDate(text: string): boolean {
  if (!/^(19|20)\d{6}(([01]\d|2[0-4])([0-5]\d){0,2})?$/.test(text)) return false;
  const shape = stampShape(expandCompact(text));
  return shape !== undefined && !Number.isNaN(parseDate(shape.date, 'ymd'));
}
