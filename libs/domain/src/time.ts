export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Readings lie in the years 1 to 9999, which JavaScript, ISO 8601 and Postgres all agree on. */
export const MIN_TIME = Date.parse('0001-01-01T00:00:00Z');
export const MAX_TIME = Date.parse('9999-12-31T23:59:59.999Z');

/** `from` is inclusive and `to` exclusive, in epoch milliseconds. */
export interface TimeRange {
  from: number;
  to: number;
}

export function timeRange({ from, to }: Partial<TimeRange> = {}): TimeRange {
  return { from: from ?? MIN_TIME, to: to ?? MAX_TIME + 1 };
}

export const isAllTime = ({ from, to }: TimeRange) => from <= MIN_TIME && to > MAX_TIME;

const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;
export const DURATION_PATTERN = new RegExp(`^(?:${DURATION_PART.source})+$`);

/** Milliseconds in text that matches `DURATION_PATTERN`, such as `90s` or `1h30m`. */
export function durationMs(text: string): number {
  let total = 0;
  for (const [, amount, unit] of text.matchAll(DURATION_PART))
    total += Number(amount) * UNITS[unit];
  return Math.round(total);
}

/** A duration for people to read, in the largest unit that gives at least 2, or exactly 1. */
export function formatDuration(ms: number): string {
  const [name, size] = Object.entries(UNITS).find(([, unit]) => ms >= 2 * unit || ms === unit) ?? [
    'ms',
    1,
  ];
  return `${Number((ms / size).toFixed(1))} ${name === 'm' ? 'min' : name}`;
}
