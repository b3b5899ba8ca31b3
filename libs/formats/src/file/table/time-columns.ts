// Decides which columns hold a table's time, and how it is written.
import { InputError, quote, type ImportOptions } from '#domain';
import { isNumber } from '../numbers.js';
import { checkColumnsExist } from '../refusals.js';
import { clean } from '../rows.js';
import { isCompactDate, likelyUnit, parseEpoch, type TimeUnit } from '../time/epochs.js';
import { expandCompact, isClock, stampShape } from '../time/stamps.js';
import { parseOffset } from '../time/zone.js';
import { isTimeName, type Layout } from './layout.js';

export interface TimeColumns {
  /** Positions of the date, then of any separate time of day and zone. */
  positions: number[];
  /** Set when the times are plain numbers. */
  unit?: TimeUnit;
  /** Whether the dates are bare digits, such as 20240131. */
  compact?: boolean;
}

const ZONE_NAME = /^(tz|tz_cd|time[ _]?zone|zone|utc[ _]?offset)$/i;
const CLOCK_NAME = /^(time|hour|hr|hh|hhmm|uhrzeit|zeit|heure|hora)\s*($|[[(])/i;

/** One row's time as one text. A part that is empty leaves text that is no time. */
export function timeText(cells: string[], { positions, compact }: TimeColumns): string {
  let text = clean(cells[positions[0]]);
  if (compact) text = expandCompact(text);
  for (let i = 1; i < positions.length; i++) text += ` ${clean(cells[positions[i]])}`;
  return text;
}

/** Half is enough, so that one broken cell of two still shows what the column is. */
function largely(texts: string[], test: (text: string) => unknown): boolean {
  return 2 * texts.filter(test).length >= Math.max(texts.length, 1);
}

function describe(at: number, texts: string[], options: ImportOptions): TimeColumns | undefined {
  const positions = [at];
  if (largely(texts, stampShape)) return { positions };
  if (!largely(texts, isNumber)) return undefined;
  if (options.timeUnit) return { positions, unit: options.timeUnit };
  if (texts.filter(isCompactDate).length > 0.9 * texts.length) return { positions, compact: true };
  const sizes = texts.map((text) => Math.abs(parseEpoch(text, 'ms'))).filter(Number.isFinite);
  const unit = likelyUnit(sizes.sort((a, b) => a - b)[sizes.length >> 1]);
  return unit && { positions, unit };
}

export function findTimeColumns(
  names: string[],
  { sample }: Layout,
  options: ImportOptions,
): TimeColumns {
  checkColumnsExist('--time-columns', options.timeColumns, names);
  const given = options.timeColumns?.map((name) => names.indexOf(name));
  const rows = sample.slice(0, 200);
  const columns = names.map((name, at) => {
    const texts = rows.map((row) => clean(row.cells[at])).filter((text) => text !== '');
    return { name, at, texts };
  });
  const candidates = columns.filter(({ name, at, texts }) =>
    given ? at === given[0] : isTimeName(name) || largely(texts, stampShape),
  );
  const clocks = columns.filter(({ texts }) => largely(texts, isClock));
  const zone = columns.find(
    ({ name, texts }) =>
      ZONE_NAME.test(name) && largely(texts, (text) => parseOffset(text) !== undefined),
  );

  const choices = candidates.flatMap(({ name, at, texts }) => {
    const time = describe(at, texts, options);
    if (!time) return [];
    const shapeOf = () => rows.map((row) => stampShape(timeText(row.cells, time)));
    if (given && given.length > 1) time.positions = given;
    else if (!time.unit && !shapeOf().some((shape) => shape?.hasClock)) {
      const clock = clocks.find((other) => other.at > at) ?? clocks.at(-1);
      if (clock) time.positions.push(clock.at);
    }
    const hasClock = !!time.unit || shapeOf().some((shape) => shape?.hasClock);
    const hasZone = !!time.unit || shapeOf().some((shape) => shape?.hasZone);
    if (zone && hasClock && !hasZone) time.positions.push(zone.at);
    // A column that never changes, such as the day of export, is the last resort.
    const merits = [new Set(texts).size > 1 || time.positions.length > 1, isTimeName(name)];
    const score = [...merits, hasClock, hasZone].reduce((sum, merit) => 2 * sum + +merit, 0);
    return [{ time, hasClock, score }];
  });
  const best = choices.sort((a, b) => b.score - a.score).at(0);
  if (!best) {
    const { name, at } = candidates[0] ?? columns[0];
    const text = clean(rows[0].cells[at]);
    const fix = isNumber(text)
      ? '; give --time-unit excel for spreadsheet days, or s, ms, us or ns for a count from 1970'
      : '; name the time column with --time-columns';
    throw new InputError(
      `line ${rows[0].line}, column ${quote(name)}: ${quote(text)} is not clearly a time${fix}`,
    );
  }
  const unread = columns.find(
    ({ name, at, texts }) =>
      CLOCK_NAME.test(name) && texts.length > 0 && !best.time.positions.includes(at),
  );
  if (unread && !best.hasClock && !given) {
    throw new InputError(
      `column ${quote(unread.name)}: ${quote(unread.texts[0])} is not a time of day such as 10:15; ` +
        `to import by date alone, give --time-columns ${quote(names[best.time.positions[0]])}`,
    );
  }
  return best.time;
}
