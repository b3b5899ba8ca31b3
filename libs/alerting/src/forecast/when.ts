import { DAY, HOUR, MINUTE } from '#domain';
import { plural } from '../words.js';

/** No more exact than a forecast deserves: "in about 3 hours", "on Friday", "around 14 March". */
export function describeWhen(t: number, nowMs: number, timeZone = 'UTC'): string {
  const ms = t - nowMs;
  if (ms <= 0) return 'about now';
  if (ms < 1.5 * MINUTE) return 'in about a minute';
  if (ms < 15 * MINUTE) return `in about ${Math.round(ms / MINUTE)} minutes`;
  if (ms < 55 * MINUTE) return `in about ${5 * Math.round(ms / (5 * MINUTE))} minutes`;
  if (ms < 1.5 * DAY) return `in about ${plural(Math.round(ms / HOUR), 'hour')}`;
  const day = (parts: Intl.DateTimeFormatOptions) =>
    new Date(t).toLocaleDateString('en-GB', { timeZone, ...parts });
  return ms < 6 * DAY
    ? `on ${day({ weekday: 'long' })}`
    : `around ${day({ day: 'numeric', month: 'long' })}`;
}
