// Turns an xlsx workbook into text.
import Papa from 'papaparse';
import { DAY, InputError, messageOf } from '#domain';

export interface Sheet {
  name: string;
  csv: string;
}

/** A time of day alone is a time on the calendar's first day: 30 December 1899, or 1 January 1904. */
const FIRST_DAYS = [Date.UTC(1899, 11, 30) / DAY, Date.UTC(1904, 0, 1) / DAY];

/** Serial days often have too few digits for whole seconds, so times are rounded unless that would merge two. */
function findRounding(rows: unknown[][]): number {
  const isMerged = (cell: unknown, above: unknown) =>
    cell instanceof Date &&
    above instanceof Date &&
    Math.abs(+cell - +above) > 2 &&
    Math.round(+cell / 1000) === Math.round(+above / 1000);
  return rows.some((row, i) => i > 0 && row.some((cell, at) => isMerged(cell, rows[i - 1][at])))
    ? 10
    : 1000;
}

function textOf(cell: unknown, rounding: number): unknown {
  if (!(cell instanceof Date)) return cell;
  const date = new Date(Math.round(+cell / rounding) * rounding);
  if (Number.isNaN(+date)) return '#DATE!';
  const text = date
    .toISOString()
    .replace('T', ' ')
    .replace(/(\.000)?Z$/, '');
  if (FIRST_DAYS.includes(+date / DAY - 1)) return '24:00:00';
  return FIRST_DAYS.includes(Math.floor(+date / DAY)) ? text.slice(11) : text;
}

function unreadable(error: unknown): never {
  if (error instanceof RangeError)
    throw new InputError('the workbook is too large to read; save its sheet as CSV', 'too-large');
  throw new InputError(
    `this is a ZIP archive, but no xlsx workbook that can be read (${messageOf(error)}); unpack it, or save it as CSV`,
    'unsupported',
  );
}

export async function sheetsOf(file: ArrayBuffer): Promise<Sheet[]> {
  const { default: readWorkbook } = await import('read-excel-file/node');
  const sheets = await readWorkbook(Buffer.from(file)).catch(unreadable);
  return sheets.map(({ sheet, data }) => {
    const rounding = findRounding(data);
    // A line of the text is then a row of the sheet.
    const lineOf = (row: unknown[]) =>
      Papa.unparse([row.map((cell) => textOf(cell, rounding))]).replace(/\s*[\r\n]\s*/g, ' ');
    return { name: sheet, csv: data.map(lineOf).join('\n') };
  });
}
