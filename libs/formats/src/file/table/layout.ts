// Finds the separator, the header and the first data row in a file's first lines.
import { InputError, quote, type ImportOptions } from '#domain';
import { nameOf } from '../names.js';
import { isNumber } from '../numbers.js';
import { listOf } from '../refusals.js';
import { SEPARATORS, checkLength, clean, filledCells, sampleRows, type Row } from '../rows.js';
import { stampShape } from '../time/stamps.js';

export interface Layout {
  separator: string;
  header: Row;
  /** Rows between the header and the data, such as units. */
  subheadings: Row[];
  /** The first data rows. */
  sample: Row[];
}

const ROWS_SEARCHED = 2000;
const MAX_SUBHEADINGS = 4;
const TIME_WORD =
  /(?<![a-z])(date|time|datetime|timestamp|unixtime|epoch|datum|zeit|uhrzeit|zeitstempel|fecha|hora|heure|tijd|tid)(?![a-z])/;
const UNIT =
  /^([[(].*|\S{0,6}[/°%^µ²³]\S{0,8}|deg ?\w*|[kmch]?(m|g|l|s|v|a|w|pa|hz)|c|f|ft|cfs|ntu|fnu|pp[mbt]|psu|psi|m?bar|volts|meters|units?|-+)$/i;

export function isTimeName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return /^(t|ts|dt|utc|unix)$/.test(words) || (TIME_WORD.test(words) && !/zone|:$/.test(words));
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

function isUnits({ cells }: Row): boolean {
  const texts = filledCells(cells).filter((text) => !isTimeName(text) && !/^utc$/i.test(text));
  return mostly(texts, (text) => UNIT.test(text));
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

function noTimeColumn(head: string): InputError {
  if (/^\s*(\[\s*)?[{<]/.test(head)) {
    return new InputError('this looks like JSON, XML or HTML; save it as CSV', 'unsupported');
  }
  const firstRows = SEPARATORS.flatMap((separator) => {
    const rows = sampleRows(head, separator).slice(0, ROWS_SEARCHED);
    const filled = rows.filter((row) => !isComment(row) && filledCells(row.cells).length > 0);
    const wide = filled.filter((row) => row.cells.length > 1);
    return 2 * wide.length >= filled.length ? [wide.slice(0, 2)] : [];
  });
  const [header, next] = firstRows.sort((a, b) => b[0]?.cells.length - a[0]?.cells.length)[0] ?? [];
  if (!header) {
    return new InputError(
      'found no table: the file needs a time column and a value column, separated by commas, ' +
        'semicolons, tabs or bars',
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

export function findLayout(head: string, options: ImportOptions): Layout {
  const given = options.timeColumns?.[0];
  const declared = /^"?sep=([^\w\n"])/i.exec(head)?.[1];
  const [{ separator, rows, times }] = (declared ? [declared] : SEPARATORS)
    .map((separator) => {
      const rows = sampleRows(head, separator).slice(0, ROWS_SEARCHED);
      return { separator, rows, times: findTimes(rows, given) };
    })
    // On a tie the later separator wins: commas also occur inside numbers and dates.
    .reverse()
    .sort((a, b) => b.times.rows.length - a.times.rows.length);
  for (const row of rows) checkLength(row);
  if (times.rows.length === 0) throw noTimeColumn(head);

  // Titles hold dates too, but seldom beside a number.
  const hasValue = (row: Row) => filledCells(row.cells.toSpliced(times.at, 1)).some(isNumber);
  const timed = new Set(times.rows);
  const starts = times.rows.filter(hasValue).slice(0, MAX_SUBHEADINGS);
  for (const first of [...starts, times.rows[0]]) {
    const header = chooseHeader(rowsAbove(rows, first, timed), first, times.at, given);
    if (!header) continue;
    const sample = times.rows.filter((row) => row.line > header.line);
    const between = rows.filter((row) => row.line > header.line && row.line < sample[0].line);
    // A row of numbers is data with a broken time, and the reader refuses it.
    const data = between.findIndex((row) => !isComment(row) && hasValue(row) && !isUnits(row));
    const subheadings = between
      .slice(0, data < 0 ? undefined : data)
      .filter((row) => filledCells(row.cells).length > 0);
    return { separator, header, subheadings, sample };
  }
  throw new InputError(
    `line ${times.rows[0].line}: the data starts with no header row above it; add one that names the columns`,
  );
}
