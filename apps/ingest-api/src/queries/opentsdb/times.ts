// http://opentsdb.net/docs/build/html/user_guide/query/dates.html
import { Temporal } from 'temporal-polyfill';
import { DAY, HOUR, InputError, MAX_TIME, MINUTE, MIN_TIME, SECOND, quote } from '#domain';

const UNITS: Record<string, number> = {
  ms: 1,
  s: SECOND,
  m: MINUTE,
  h: HOUR,
  d: DAY,
  w: 7 * DAY,
  n: 30 * DAY,
  y: 365 * DAY,
};

/** Such as `15m`, or `1n` for 30 days. */
export function parseDuration(text: string): number {
  const [, amount, unit] = /^(\d+)(ms|[smhdwny])$/i.exec(text) ?? [];
  const ms = unit ? Number(amount) * UNITS[unit.toLowerCase()] : NaN;
  if (ms <= MAX_TIME - MIN_TIME) return ms;
  throw new InputError(`${quote(text)} is not a duration such as 30s, 15m, 1h, 1d, 1w, 1n or 1y`);
}

function toMs(text: string, nowMs: number, zone: string): number | undefined {
  if (text === 'now') return nowMs;
  if (text.endsWith('-ago')) return nowMs - parseDuration(text.slice(0, -4));
  if (/^-?\d+ms$/.test(text)) return parseInt(text);
  if (/^-?\d+(\.\d+)?$/.test(text)) {
    const n = Number(text);
    return Math.round(Math.abs(n) < 2 ** 32 ? n * SECOND : n);
  }
  const [, date, time = '00:00'] =
    /^(\d{4}\/\d\d\/\d\d)(?:[- ](\d\d:\d\d(?::\d\d)?))?$/.exec(text) ?? [];
  if (!date) return undefined;
  try {
    const local = Temporal.PlainDateTime.from(`${date.replaceAll('/', '-')}T${time}`);
    return local.toZonedDateTime(zone).epochMilliseconds;
  } catch {
    throw new InputError(`${quote(text)} in time zone ${quote(zone)} is not a time`);
  }
}

export function parseTime(given: string | number, nowMs: number, zone = 'UTC'): number {
  const t = toMs(String(given), nowMs, zone);
  if (t !== undefined) return Math.min(Math.max(t, MIN_TIME), MAX_TIME);
  throw new InputError(
    `${quote(String(given))} is not a time such as 1h-ago, 2024/06/01-12:00:00 or 1717243200`,
  );
}
