import Papa from 'papaparse';
import { type Tags, sortedTags } from '#domain';

export type Row = Record<string, unknown>;

function toCell(key: string, value: unknown): unknown {
  if (key === 'tags') return JSON.stringify(Object.fromEntries(sortedTags(value as Tags)));
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : value;
}

/** Pages of rows as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export async function* toCsv(
  columns: string[],
  pages: AsyncIterable<Row[]>,
): AsyncGenerator<string> {
  const lines = (rows: unknown[][]) =>
    `${Papa.unparse(rows, { escapeFormulae: /^[=+\-@\t\r]/ })}\r\n`;
  yield lines([columns]);
  for await (const rows of pages) {
    yield lines(rows.map((row) => columns.map((key) => toCell(key, row[key]))));
  }
}
