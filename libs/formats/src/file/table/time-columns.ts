// Decides which columns hold a table's time, and how it is written.
import { DAY, InputError, quote, type ImportOptions } from '#domain';
import { isNumber } from '../numbers.js';
import { checkColumnsExist } from '../refusals.js';
import { type Row, clean } from '../rows.js';
import { fullYear, midnight } from '../time/dates.js';
import { isCompactDate, likelyUnit, parseEpoch, type TimeUnit } from '../time/epochs.js';
import { zoneInHeading } from '../time/headings.js';
import { expandCompact, isClock, stampShape } from '../time/stamps.js';
import { parseOffset } from '../time/zone.js';
import { YEAR_NAME, isTimeName, type Layout } from './layout.js';

/** The columns that hold a time, or a part of one. */
export interface TimeColumns {
  positions: number[];
  /** One row's time as one text. A part that is empty leaves text that is no time. */
  text(cells: string[]): string;
  /** Set when the times are plain numbers. */
  unit?: TimeUnit;
}

interface Column {
  name: string;
  at: number;
  /** The filled cells of the first rows. */
  texts: string[];
}

const ZONE_NAME = /^(tz|\w*tz_cd|time[ _]?zone|zone|utc[ _]?offset)$/i;
const CLOCK_NAME = /^(time|hour|hr|hh|hhmm|hour_?minute|uhrzeit|zeit|heure|hora)\s*($|[[(])/i;
const MONTH_NAME = /^(month|mon?|mm|monat)$/i;
const DAY_NAME = /^(day|dd|dy|tag)$/i;
const DAY_OF_YEAR_NAME = /^(doy|j?day|(julian[ _]?day|day[ _]?of[ _]?year))$/i;
const HOUR_NAME = /^(hour|hr|hh|stunde)\s*($|[[(]|-[a-z]st$)/i;
const SMALLER_NAMES = [/^(minute|min|mm|mn)$/i, /^(second|sec|ss)$/i];
const MIDNIGHT = /[T ]0?0:00(:00(\.0+)?)?$| 12:00(:00)? AM$/i;

/** Half is enough, so that one broken cell of two still shows what the column is. */
function largely(texts: string[], test: (text: string) => unknown): boolean {
  return 2 * texts.filter(test).length >= Math.max(texts.length, 1);
}

const isWhole = ({ texts }: Column) => largely(texts, (text) => /^\d{1,4}$/.test(text));

function part(at: number, change?: (text: string) => string): TimeColumns {
  return {
    positions: [at],
    text: (cells) => (change ? change(clean(cells[at])) : clean(cells[at])),
  };
}

function joined(parts: TimeColumns[], between = ' '): TimeColumns {
  return {
    positions: parts.flatMap(({ positions }) => positions),
    text: (cells) => parts.map((one) => one.text(cells)).join(between),
  };
}

/** A date, perhaps with its time of day, in one column. */
function wholeDate({ at, texts }: Column, options: ImportOptions): TimeColumns | undefined {
  if (largely(texts, stampShape)) return part(at);
  if (!largely(texts, isNumber)) return undefined;
  if (options.timeUnit) return { ...part(at), unit: options.timeUnit };
  if (texts.filter(isCompactDate).length > 0.9 * texts.length) return part(at, expandCompact);
  const sizes = texts.map((text) => Math.abs(parseEpoch(text, 'ms'))).filter(Number.isFinite);
  const unit = likelyUnit(sizes.sort((a, b) => a - b)[sizes.length >> 1]);
  return unit && { ...part(at), unit };
}

/** A date in columns for the year and either the month and day, or the day of the year. */
function dateInParts(columns: Column[]): TimeColumns | undefined {
  const [years, month, day, dayOfYear] = [YEAR_NAME, MONTH_NAME, DAY_NAME, DAY_OF_YEAR_NAME].map(
    (known) => columns.find((column) => known.test(column.name) && isWhole(column))?.at,
  );
  if (years === undefined) return undefined;
  const year = part(years, fullYear);
  if (month !== undefined && (day !== undefined || dayOfYear === undefined)) {
    const first = { positions: [], text: () => '1' };
    return joined([year, part(month), day === undefined ? first : part(day)], '-');
  }
  if (dayOfYear === undefined) return undefined;
  const both = joined([year, part(dayOfYear)], ' day ');
  const text = (cells: string[]) => {
    const [, y, n] = /^(\d{4}) day (\d{1,3})$/.exec(both.text(cells)) ?? [];
    const date = new Date(midnight(+y, 1, 1) + (+n - 1) * DAY);
    return date.getUTCFullYear() === +y ? date.toISOString().slice(0, 10) : both.text(cells);
  };
  return { positions: both.positions, text };
}

/** A time of day as 10:15, as 1015, or in columns for the hour, minute and second. */
function findClock(columns: Column[], datesRepeat: boolean): TimeColumns | undefined {
  const clocks = columns.filter(({ texts }) => largely(texts, isClock));
  const isNamed = ({ name }: Column) =>
    CLOCK_NAME.test(name) ||
    /time\W*($|\(|gmt|utc)|_tm$|^column \d/i.test(name) ||
    zoneInHeading(name);
  // In a table of one row a day, a column such as `Sunrise` is a reading.
  const clock =
    clocks.find(({ name }) => CLOCK_NAME.test(name)) ??
    clocks.find(isNamed) ??
    (datesRepeat ? clocks.at(0) : undefined);
  if (clock) return part(clock.at);

  const digits = columns.find(
    (column) =>
      (CLOCK_NAME.test(column.name) ||
        HOUR_NAME.test(column.name) ||
        parseOffset(column.name) !== undefined) &&
      column.name.length > 1 &&
      isWhole(column),
  );
  if (!digits) return undefined;
  const numbers = digits.texts.map(Number).filter(Number.isInteger);
  if (HOUR_NAME.test(digits.name) && numbers.every((n) => n <= 24)) {
    const parts = [part(digits.at)];
    for (const known of SMALLER_NAMES) {
      const next = columns.find(({ at }) => at === digits.at + parts.length);
      if (!next || !known.test(next.name)) break;
      parts.push(part(next.at, (text) => text && text.padStart(2, '0')));
    }
    return parts.length > 1 ? joined(parts, ':') : part(digits.at, (text) => `${text}:00`);
  }
  // Small numbers under a plain `Time` could as well be hours.
  const isNamedSo = /hhmm|minute/i.test(digits.name) || !CLOCK_NAME.test(digits.name);
  if (!isNamedSo && (numbers.every((n) => n < 100) || numbers.some((n) => n % 100 > 59)))
    return undefined;
  return part(digits.at, (text) => text && text.padStart(4, '0').replace(/..$/, ':$&'));
}

/** YSI sondes give the fraction of a second a column of its own. It counts where rows share a second. */
function withFraction(time: TimeColumns, columns: Column[], rows: Row[]): TimeColumns {
  const fraction = columns.find(({ name }) => /^time \(fract/i.test(name));
  if (!fraction || new Set(rows.map(({ cells }) => time.text(cells))).size === rows.length)
    return time;
  return {
    positions: [...time.positions, fraction.at],
    text: (cells) =>
      time.text(cells).replace(/:\d\d:\d\d/, `$&${/[.,]\d+/.exec(cells[fraction.at])?.[0] ?? ''}`),
  };
}

export function findTimeColumns(
  names: string[],
  { sample }: Layout,
  options: ImportOptions,
): TimeColumns {
  checkColumnsExist('--time-columns', options.timeColumns, names);
  const given = options.timeColumns?.map((name) => names.indexOf(name));
  const rows = sample.slice(0, 200);
  const all = names.map((name, at): Column => {
    const texts = rows.map((row) => clean(row.cells[at])).filter((text) => text !== '');
    return { name, at, texts };
  });
  const usable = given?.map((at) => all[at]) ?? all;
  const candidates = given
    ? [usable[0]]
    : all.filter(({ name, texts }) => isTimeName(name) || largely(texts, stampShape));
  const zone = all.find(
    ({ name, at, texts }) =>
      (ZONE_NAME.test(name) || given?.includes(at)) &&
      largely(texts, (text) => parseOffset(text) !== undefined),
  );

  const dates = [...candidates.map((column) => wholeDate(column, options)), dateInParts(usable)];
  const choices = dates.flatMap((date) => {
    if (!date) return [];
    let time = date;
    const { name, at, texts } = all[date.positions[0]];
    const shows = (what: 'hasClock' | 'hasZone') =>
      !!time.unit || rows.some(({ cells }) => stampShape(time.text(cells))?.[what]);
    // Spreadsheets and data frames write a date alone as its midnight.
    const isMidnights = texts.every((text) => MIDNIGHT.test(text));
    const clock =
      (isMidnights || !shows('hasClock')) &&
      findClock(usable, !!given || new Set(texts).size < texts.length);
    if (clock)
      time = joined([isMidnights ? part(at, (text) => text.replace(MIDNIGHT, '')) : date, clock]);
    time = withFraction(time, usable, rows);
    if (zone && shows('hasClock') && !shows('hasZone')) time = joined([time, part(zone.at)]);
    // A column that never changes, such as the day of export, is the last resort.
    const merits = [
      new Set(texts).size > 1 || time.positions.length > 1,
      isTimeName(name),
      shows('hasClock'),
      shows('hasZone') || zoneInHeading(name) !== undefined,
    ];
    return [
      { time, hasClock: merits[2], score: merits.reduce((sum, merit) => 2 * sum + +merit, 0) },
    ];
  });
  const best = choices.sort((a, b) => b.score - a.score).at(0);
  if (all.length === 0) throw new InputError(`line ${rows[0].line}: its header names no columns`);
  if (!best) {
    const { name, at } = candidates[0] ?? all[0];
    const text = clean(rows[0].cells[at]);
    const fix = isNumber(text)
      ? '; give --time-unit excel for spreadsheet days, or s, ms, us or ns for a count from 1970'
      : '; name the time column with --time-columns';
    throw new InputError(
      `line ${rows[0].line}, column ${quote(name)}: ${quote(text)} is not clearly a time${fix}`,
    );
  }
  const unread = usable.find(
    ({ name, at, texts }) =>
      !best.time.positions.includes(at) &&
      (given || (CLOCK_NAME.test(name) && texts.length > 0 && !best.hasClock)),
  );
  if (unread) {
    throw new InputError(
      `column ${quote(unread.name)}: ${quote(unread.texts[0] ?? '')} is not a time of day such as 10:15; ` +
        `to import by date alone, give --time-columns ${quote(names[best.time.positions[0]])}`,
    );
  }
  return best.time;
}
