import type { ImportOptions } from '#domain';

export type DateOrder = NonNullable<ImportOptions['dateOrder']>;
export const DATE_ORDERS: DateOrder[] = ['dmy', 'mdy', 'ymd'];

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );

/** The spellings of a date, as the source of a regular expression that ignores case. */
export const DATE_PATTERN = [
  String.raw`\d{4}[-/.]\d\d?[-/.]\d\d?`,
  String.raw`\d\d?(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)(?:\d{4}|\d\d)`,
  String.raw`(?:\d{4}|\d\d?)[-/. ]{0,2}[a-z]{3,9}[-/., ]{0,2}(?:\d{4}|\d\d?)`,
  String.raw`[a-z]{3,9}[-/. ]{1,2}\d\d?[-/, ]{1,2}(?:\d{4}|\d\d)`,
  String.raw`\d{4}-\d\d$`,
].join('|');

/** Midnight UTC, or NaN for a date that does not exist. */
export function midnight(year: number, month: number, day: number): number {
  const date = new Date(0);
  const t = date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? t : NaN;
}

/** Two-digit years turn at 69, as in POSIX strptime. Any other text is left as it is. */
export function fullYear(text: string): string {
  return /^\d\d$/.test(text) ? (Number(text) < 69 ? '20' : '19') + text : text;
}

export function monthNamed(word: string): number {
  return MONTHS.findIndex((month) => month.startsWith(word.toLowerCase())) + 1;
}

function dateFields(date: string): string[] {
  return date.match(/\d+|[a-z]+/gi) ?? [];
}

/** Whether the spelling alone leaves the order open, as in 01/02/2024 but not in 2024-02-01. */
export function needsOrder(date: string): boolean {
  return /^\d\d?[-/. ]+\d/.test(date);
}

export function hasShortYear(date: string): boolean {
  return !/\d{4}/.test(date);
}

/** The date's midnight, or NaN. `order` is used only where the spelling leaves it open. */
export function parseDate(date: string, order: DateOrder): number {
  const fields = dateFields(date);
  const named = fields.findIndex((field) => /[a-z]/i.test(field));
  if (fields[0].length === 4 && named !== 0) order = 'ymd';
  else if (named === 0) order = 'mdy';
  else if (named === 1 && (order === 'mdy' || fields[2].length === 4)) order = 'dmy';

  const [year, month, day = '1'] = ['y', 'm', 'd'].map((part) => fields.at(order.indexOf(part)));
  if (!year || !month || (year.length !== 2 && year.length !== 4)) return NaN;
  return midnight(Number(fullYear(year)), named < 0 ? Number(month) : monthNamed(month), +day);
}

/** An order that a header or units row spells out, as in `Date (MM/DD/YYYY)`. */
export function orderIn(heading: string): DateOrder | undefined {
  const fields = /\b(d+|m+|y+|tt|jj+)[-/.](d+|m+)[-/.](d+|y+|tt|jj+)\b/i.exec(heading)?.slice(1);
  const order = fields?.map((field) => field[0].toLowerCase()).join('');
  return DATE_ORDERS.find((known) => known === order?.replace('t', 'd').replace('j', 'y'));
}

/** Narrows down the order of day, month and year from a file's dates. */
export class OrderSurvey {
  private possible = DATE_ORDERS;
  private previous = '';
  /** How much more often the first field has changed than the last. */
  private firstFieldLead = 0;
  private previousTime = '';
  private isWithinDays = false;

  /** Whether more dates could tell more. */
  get open(): boolean {
    return this.previous !== '' && this.possible.length > 1;
  }

  allows(order: DateOrder): boolean {
    return this.possible.includes(order);
  }

  get order(): DateOrder | undefined {
    if (this.possible.length === 1) return this.possible[0];
    // Nearly every 31/01/24 is also a valid year-first date, but days change faster than years.
    const orders = this.possible.filter((order) => order !== 'ymd' || this.firstFieldLead <= 0);
    if (orders.length === 1) return orders[0];
    // Nor does a logger that reads several times a day skip a year between days.
    return this.isWithinDays && this.firstFieldLead < -1 && orders.includes('ymd')
      ? 'ymd'
      : undefined;
  }

  /** `time` is the whole text, with the time of day. */
  observe(date: string, time: string): void {
    this.isWithinDays ||= date === this.previous && time !== this.previousTime;
    this.previousTime = time;
    if (date === this.previous || !needsOrder(date)) return;
    const fitting = this.possible.filter((order) => !Number.isNaN(parseDate(date, order)));
    // A date that fits no order is refused when its row is read.
    if (fitting.length > 0) this.possible = fitting;
    const [now, before] = [dateFields(date), dateFields(this.previous || date)];
    this.firstFieldLead += Number(now[0] !== before[0]) - Number(now[2] !== before[2]);
    this.previous = date;
  }
}
