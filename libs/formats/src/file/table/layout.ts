// Finds the header and the first data row in a file's first lines.
import { InputError, quote, type ImportOptions } from '#domain';
import { nameOf } from '../names.js';
import { isNumber } from '../numbers.js';
import { listOf } from '../refusals.js';
import { checkLength, clean, filledCells, type Row, type RowSource } from '../rows.js';
import { stampShape } from '../time/stamps.js';
import { isUnit } from './units.js';

export interface Layout {
  header: Row;
  /** Rows between the header and the data, such as units. */
  subheadings: Row[];
  /** The first data rows. */
  sample: Row[];
}

const ROWS_SEARCHED = 2000;
const MAX_SUBHEADINGS = 4;
const TIME_WORD =
  /(?<![a-z])(date|time|datetime|timestamp|tmstamp|unixtime|epoch|datum|zeit|uhrzeit|zeitstempel|fecha|hora|heure|tijd|tid)(?![a-z])/;
export const YEAR_NAME = /^(#?yy(yy)?|year|yr|jahr)$/i;

export function isTimeName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  if (/^(t|ts|dt|utc|unix)$/.test(words) || YEAR_NAME.test(name)) return true;
  return TIME_WORD.test(words) && !/zone|:$/.test(words);
}

export function isComment({ cells }: Row): boolean {
  // A lone # heads a column of row numbers.
  return /^\s*(#|\/\/)/.test(cells[0]) && !(cells[0] === '#' && cells.length > 1);
}

function mostly(texts: string[], test: (text: string) => boolean): boolean {
  return 2 * texts.filter(test).length > texts.length;
}

/** The column that most often holds a time, with the rows in which it does. */
function findTimes(rows: Row[], given?: string) {
  const timed: Row[][] = [];
  const named = new Set<number>();
  for (const row of rows) {
    if (row.cells.length < 2) continue;
    for (const [at, cell] of row.cells.entries()) {
      const text = nameOf(cell);
      // A number is a time only below a heading that says so.
      if (isNumber(text) ? named.has(at) : stampShape(text)) (timed[at] ??= []).push(row);
      else if (given === undefined ? isTimeName(text) : text === given) named.add(at);
    }
  }
  let best = { at: 0, rows: [] as Row[] };
  timed.forEach((found, at) => {
    const lead = found.length - best.rows.length;
    if (lead > 0 || (lead === 0 && named.has(at) && !named.has(best.at)))
      best = { at, rows: found };
  });
  return best;
}

/** The rows that touch each other above the data, nearest first. */
function rowsAbove(rows: Row[], first: Row, timed: Set<Row>): Row[] {
  const above: Row[] = [];
  for (const row of rows.slice(0, rows.indexOf(first)).reverse()) {
    const filled = filledCells(row.cells).length;
    if (timed.has(row) || (isComment(row) && row.cells.length < 2)) continue;
    if (filled > 0) above.push(row);
    else if (above.some((other) => !isUnits(other))) break;
    if (above.length > MAX_SUBHEADINGS) break;
  }
  return above;
}

export function isUnits({ cells }: Row): boolean {
  const texts = filledCells(cells).filter((text) => !isTimeName(text) && !/^utc$/i.test(text));
  return mostly(texts, (text) => isUnit(text) || /^([[(]|-+$)/.test(text));
}

function chooseHeader(above: Row[], first: Row, at: number, given?: string): Row | undefined {
  const width = filledCells(first.cells).length;
  const isNamed = ({ cells }: Row) => isTimeName(clean(cells[at]));
  const isWide = ({ cells }: Row) => filledCells(cells).length + (clean(cells[0]) ? 0 : 1) >= width;
  const worded = above.filter(
    (row) =>
      !row.cells.some((cell) => stampShape(clean(cell))) &&
      (isNamed(row) || !mostly(filledCells(row.cells.toSpliced(at, 1)), isNumber)),
  );
  const isZone = ({ cells }: Row) => /^utc$/i.test(clean(cells[at]));
  const best = (rows: Row[]) =>
    rows.find((row) => isNamed(row) && isWide(row) && !isUnits(row) && !isZone(row)) ??
    rows.findLast((row) => isNamed(row) && isWide(row)) ??
    rows.find((row) => isWide(row) && !isUnits(row));
  const uncommented = worded.filter((row) => !isComment(row) && row.cells.length > 1);
  return (
    worded.find((row) => row.cells.some((cell) => nameOf(cell) === given)) ??
    best(uncommented) ??
    best(worded) ??
    uncommented.find(isNamed) ??
    uncommented.at(0)
  );
}

function noTimeColumn(sources: RowSource[]): InputError {
  const start = sources[0].head.find((row) => filledCells(row.cells).length > 0);
  if (/^\s*(\[\s*$|(\[\s*)?[{<])/.test(start?.cells[0] ?? '')) {
    return new InputError('this looks like JSON, XML or HTML; save it as CSV', 'unsupported');
  }
  const firstRows = sources.flatMap(({ head, separator }) => {
    const rows = head.slice(0, ROWS_SEARCHED);
    const filled = rows.filter((row) => !isComment(row) && filledCells(row.cells).length > 0);
    const wide = filled.filter((row) => row.cells.length > 1);
    return separator !== ' ' && 2 * wide.length >= filled.length ? [wide.slice(0, 2)] : [];
  });
  const [header, next] = firstRows.sort((a, b) => b[0]?.cells.length - a[0]?.cells.length)[0] ?? [];
  if (!header) {
    return new InputError(
      'found no table: the file needs a time column and a value column, separated by commas, ' +
        'semicolons, tabs, bars or spaces',
      'unsupported',
    );
  }
  const names = filledCells(header.cells);
  if (!next) return new InputError('the file holds no readings: no row follows its header');
  const at = header.cells.findIndex((cell) => isTimeName(clean(cell)));
  return new InputError(
    at >= 0
      ? `line ${next.line}, column ${quote(clean(header.cells[at]))}: ` +
          `${quote(clean(next.cells[at]))} is not a date and time such as 2024-01-31 10:15:00`
      : `found no column of dates among ${listOf(names)}; ` +
          'if one holds times as numbers, give --time-columns NAME and --time-unit',
  );
}

/** Titles hold dates too, but seldom beside a number. */
function hasValue({ cells }: Row, timeAt: number): boolean {
  return filledCells(cells.toSpliced(timeAt, 1)).some(isNumber);
}

/** Some loggers leave the comma in `Date Time, GMT -0500` unquoted, which would shift every name. */
function withZoneJoined(header: Row, at: number, first: Row): Row {
  const { line, cells } = header;
  const isSplit =
    /^ ?(GMT|UTC) ?[+-]/.test(cells[at + 1] ?? '') && first.cells.length < cells.length;
  return isSplit
    ? { line, cells: cells.toSpliced(at, 2, `${cells[at]},${cells[at + 1]}`) }
    : header;
}

/** The layout of the rows below a known header, if any has a time. */
export function layoutBelow(header: Row, rows: Row[], options: ImportOptions): Layout | undefined {
  const below = rows.filter((row) => row.line > header.line).slice(0, ROWS_SEARCHED);
  const { at, rows: sample } = findTimes([header, ...below], options.timeColumns?.[0]);
  if (sample.length === 0) return undefined;
  const between = below.filter((row) => row.line < sample[0].line);
  // A row of numbers is data with a broken time, and the reader refuses it.
  const data = between.findIndex((row) => !isComment(row) && hasValue(row, at) && !isUnits(row));
  const subheadings = between
    .slice(0, data < 0 ? undefined : data)
    .filter((row) => filledCells(row.cells).length > 0);
  return { header: withZoneJoined(header, at, sample[0]), subheadings, sample };
}

/** Of several ways to split a file into cells, the one that finds most times. */
export function chooseSource(sources: RowSource[], options: ImportOptions): RowSource {
  const scores = sources.map(({ head, separator }) => {
    const { length } = findTimes(head.slice(0, ROWS_SEARCHED), options.timeColumns?.[0]).rows;
    // Spaces also part a date from its time, and so must find far more.
    return separator === ' ' ? length / 2 - 0.1 : length;
  });
  const best = Math.max(...scores);
  // On a tie the later separator wins: commas also occur inside numbers and dates.
  const source = sources[scores.lastIndexOf(best)];
  for (const row of source.head) checkLength(row);
  if (best <= 0) throw noTimeColumn(sources);
  return source;
}

/** `header` is given where the format fixes it. */
export function findLayout(source: RowSource, options: ImportOptions, header?: Row): Layout {
  const known = header && layoutBelow(header, source.head, options);
  if (known) return known;
  const given = options.timeColumns?.[0];
  const rows = source.head.slice(0, ROWS_SEARCHED);
  const times = findTimes(rows, given);
  if (times.rows.length === 0) throw noTimeColumn([source]);

  const timed = new Set(times.rows);
  const starts = times.rows.filter((row) => hasValue(row, times.at)).slice(0, MAX_SUBHEADINGS);
  for (const first of [...starts, times.rows[0]]) {
    const found = chooseHeader(rowsAbove(rows, first, timed), first, times.at, given);
    const layout = found && layoutBelow(found, rows, options);
    if (layout) return layout;
  }
  throw new InputError(
    `line ${times.rows[0].line}: the data starts with no header row above it; add one that names the columns`,
  );
}
