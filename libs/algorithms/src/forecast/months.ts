// Calendar months differ in length. On a clock where they do not, monthly readings are evenly spaced.
import { HOUR_MS, YEAR_MS } from './history.js';

const MONTH_MS = YEAR_MS / 12;

export interface MonthlyClock {
  toEven: (time: number) => number;
  toCalendar: (even: number) => number;
}

const startOf = (month: number) => Date.UTC(1970, month);

/** Undefined unless each time is in another month, and as far from its start, or from its end. */
export function monthlyClock(t: Float64Array): MonthlyClock | undefined {
  const last = new Date(t.at(-1)!);
  const lastMonth = 12 * (last.getUTCFullYear() - 1970) + last.getUTCMonth();
  for (const month of [lastMonth, lastMonth + 1]) {
    const offset = last.getTime() - startOf(month);
    const toEven = (time: number) => Math.round((time - offset) / MONTH_MS) * MONTH_MS;
    const toCalendar = (even: number) => startOf(Math.round(even / MONTH_MS)) + offset;
    // Daylight saving moves a local midnight by an hour.
    const isOnTime = (time: number) => Math.abs(toCalendar(toEven(time)) - time) <= HOUR_MS;
    if (t.every((time, i) => isOnTime(time) && toEven(time) !== toEven(t[i - 1])))
      return { toEven, toCalendar };
  }
  return undefined;
}
