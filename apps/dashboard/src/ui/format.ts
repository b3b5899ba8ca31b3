import { type Tags, sortedTags } from '#domain/light';

// Making a formatter costs a hundred times as much as using one.
const clocks = new Map<string, Intl.DateTimeFormat>();

function clockOf(timeZone: string): Intl.DateTimeFormat {
  // Swedish writes dates as ISO 8601 does.
  const clock =
    clocks.get(timeZone) ??
    new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  clocks.set(timeZone, clock);
  return clock;
}

export function isZone(zone: string | null | undefined): zone is string {
  try {
    return Boolean(zone && clockOf(zone));
  } catch {
    return false;
  }
}

/** `2024-05-01 14:30`, with seconds and milliseconds only if it has them. */
export function formatTime(at: number, zone: string): string {
  const text = clockOf(zone).format(at);
  const ms = new Date(at).getUTCMilliseconds();
  return ms > 0 ? `${text}.${String(ms).padStart(3, '0')}` : text.replace(/:00$/, '');
}

const counts = new Intl.NumberFormat('en');
const values = new Intl.NumberFormat('en', {
  maximumSignificantDigits: 6,
  maximumFractionDigits: 0,
  roundingPriority: 'morePrecision',
});

export function formatValue(v: number): string {
  const size = Math.abs(v);
  return size >= 1e15 || (size > 0 && size < 1e-6) ? v.toExponential(3) : values.format(v);
}

export const formatCount = (count: number) => counts.format(count);

/** `1 reading`, `2,000 readings`. */
export const counted = (count: number, one: string, many = `${one}s`) =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

export const formatTags = (tags: Tags) =>
  sortedTags(tags)
    .map(([name, value]) => `${name}=${value}`)
    .join(', ');

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
