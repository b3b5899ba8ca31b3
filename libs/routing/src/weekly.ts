import { Temporal } from 'temporal-polyfill';
import { WEEKDAYS, type Weekly } from '#domain';

/** When the hours that cover `atMs` end, if any do. They follow the zone's clocks as those change. */
export function weeklyEnd(
  { from, to, days }: Weekly,
  timeZone: string,
  atMs: number,
): number | undefined {
  const today = Temporal.Instant.fromEpochMilliseconds(atMs)
    .toZonedDateTimeISO(timeZone)
    .toPlainDate();
  const timeOn = (day: Temporal.PlainDate, plainTime: string) =>
    day.toZonedDateTime({ timeZone, plainTime }).epochMilliseconds;
  for (const day of [today, today.subtract({ days: 1 })]) {
    if (days && !days.includes(WEEKDAYS[day.dayOfWeek - 1])) continue;
    const end = timeOn(to > from ? day : day.add({ days: 1 }), to);
    if (timeOn(day, from) <= atMs && atMs < end) return end;
  }
  return undefined;
}
