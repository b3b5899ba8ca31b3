import { DAY, HOUR, InputError, MINUTE, SECOND, quote } from '#domain';
import { Refusal } from '../../parsed.js';
import { isDigit } from '../../text-cursor.js';
import { DATE_ORDERS, DATE_PATTERN, monthNamed, needsOrder, parseDate } from './dates.js';
import type { DateOrder } from './dates.js';
import { parseOffset } from './zone.js';

const CLOCK = String.raw`(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(?= ?[ap]\.?m))(?:\s?([ap])(?:\.\s?)?m\.?)?`;
const WEEKDAY = String.raw`(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?`;
const ZONE = String.raw`(?: ?((?:utc|gmt)? ?[+-]\d[\d:]{0,4}|[a-z]{1,5}))?`;
const STAMP = new RegExp(`^${WEEKDAY}(${DATE_PATTERN})(?:(?:[T_]|,?\\s+)${CLOCK}${ZONE})?$`, 'i');
const CLOCK_ALONE = new RegExp(`^${CLOCK}${ZONE}$`, 'i');
/** `10h15min00s` in French, and `10.15.00` in Finnish and Italian. */
const OTHER_CLOCK = /(?<=\d) (\d\d?)[h.](\d\d)(?:min|\.)(\d\d)s?$/;
const COMPACT = /^([12]\d{3})(\d\d)(\d\d)(?:[T_ ]?(\d\d):?(?:(\d\d):?(\d\d)?)?)?(?!\d)/;

/** Writes out 20240131, 202401311015 and 20240131T101500Z. */
export function expandCompact(text: string): string {
  return text.replace(COMPACT, (_, year, month, day, hour, minute = '00', second = '00') =>
    hour ? `${year}-${month}-${day} ${hour}:${minute}:${second}` : `${year}-${month}-${day}`,
  );
}

function matchStamp(text: string): RegExpExecArray | null {
  const match = STAMP.exec(text);
  if (match) return match;
  if (/^\d{8}[T_ ]/.test(text)) return STAMP.exec(expandCompact(text));
  return OTHER_CLOCK.test(text) ? STAMP.exec(text.replace(OTHER_CLOCK, ' $1:$2:$3')) : null;
}

/** The parts of text that is spelled like a date, whether or not that date exists. */
export function stampShape(text: string) {
  const [, date, hour, , , , , zone] = matchStamp(text) ?? [];
  const word = date && /[a-z]+/i.exec(date)?.[0];
  if (!date || (word && monthNamed(word) === 0)) return undefined;
  return { date, hasClock: hour !== undefined, hasZone: zone !== undefined };
}

export function isClock(text: string): boolean {
  return CLOCK_ALONE.test(text);
}

function pairAt(text: string, at: number): number {
  return (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
}

/** Reads dates and times written as text. The result is left in fields, to allocate nothing. */
export class StampParser {
  /** The clock's reading, in milliseconds as if it were UTC. */
  wall = 0;
  /** Milliseconds east of UTC, or NaN when the text does not say. */
  offset = NaN;
  private last?: string;
  private date = '';
  private midnight = 0;
  /** The last text's characters, with where its `hh:mm:ss` starts and its fraction ends. */
  private template: number[] = [];
  private clockAt = 0;
  private clockEnd = 0;

  constructor(private readonly order?: DateOrder) {}

  /** False when the text is not spelled like a time. Throws a `Refusal` for one that does not exist. */
  parse(text: string): boolean {
    if (text !== this.last && !this.parseLikeLast(text) && !this.parseAny(text)) return false;
    this.last = text;
    return true;
  }

  private parseAny(text: string): boolean {
    const match = matchStamp(text);
    if (!match) return false;
    const [, date, hours = '0', minutes = '0', seconds, fraction = '', half, zone] = match;
    this.template = [];
    if (date !== this.date) [this.midnight, this.date] = [this.midnightOf(date), date];

    const hour = half ? (+hours % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : +hours;
    const ms = Number(fraction.slice(0, 3).padEnd(3, '0'));
    const clock = hour * HOUR + +minutes * MINUTE + +(seconds ?? 0) * SECOND + ms;
    // Loggers write 24:00 for the end of a day.
    if (clock > DAY || +minutes > 59 || +seconds > 59 || (half && +hours > 12)) {
      throw new Refusal(`${quote(text)} has a time of day that does not exist`);
    }
    const offset = zone === undefined ? NaN : parseOffset(zone);
    if (offset === undefined) {
      throw new InputError(`${quote(text)} has an unknown zone; write it as an offset like +01:00`);
    }
    this.wall = this.midnight + clock;
    this.offset = offset;

    const clockAt = half ? -1 : text.indexOf(`${hours}:${minutes}${seconds ? `:${seconds}` : ''}`);
    if (clockAt > 0 && hours.length === 2) {
      this.template = Array.from(text, (char) => char.charCodeAt(0));
      this.clockAt = clockAt;
      this.clockEnd = clockAt + (seconds ? 8 : 5) + (fraction ? fraction.length + 1 : 0);
    }
    return true;
  }

  /** Most rows differ from the one before only in the digits of the time of day. */
  private parseLikeLast(text: string): boolean {
    const { template, clockAt, clockEnd } = this;
    if (text.length !== template.length || text === '') return false;
    for (let i = 0; i < template.length; i++) {
      const code = text.charCodeAt(i);
      if (code === template[i]) continue;
      if (i < clockAt || i >= clockEnd || !isDigit(code) || !isDigit(template[i])) return false;
    }
    const hour = pairAt(text, clockAt);
    const minute = pairAt(text, clockAt + 3);
    const second = clockEnd > clockAt + 5 ? pairAt(text, clockAt + 6) : 0;
    if (hour > 23 || minute > 59 || second > 59) return false;
    this.wall = this.midnight + hour * HOUR + minute * MINUTE + second * SECOND;
    for (let i = clockAt + 9, scale = 100; i < clockEnd && scale >= 1; i++, scale /= 10) {
      this.wall += (text.charCodeAt(i) - 48) * scale;
    }
    return true;
  }

  private midnightOf(date: string): number {
    const open = needsOrder(date);
    const orders = open && !this.order ? DATE_ORDERS : [this.order ?? 'dmy'];
    const fitting = orders.filter((order) => !Number.isNaN(parseDate(date, order)));
    const days = new Set(fitting.map((order) => parseDate(date, order)));
    if (days.size === 1) return [...days][0];
    if (days.size > 1) {
      throw new InputError(
        `${quote(date)} can be read as more than one date, and the file's other dates do not ` +
          `settle which; give --date-order ${fitting.join(' or ')}`,
      );
    }
    // A date that only another order fits puts the file's other dates in doubt too.
    if (open && DATE_ORDERS.some((order) => !Number.isNaN(parseDate(date, order)))) {
      throw new InputError(
        `${quote(date)} is not a date that exists in the order ${this.order} (see --date-order)`,
      );
    }
    throw new Refusal(`${quote(date)} is not a date that exists`);
  }
}
