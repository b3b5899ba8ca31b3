import Papa from 'papaparse';
import { type Tags, sortedTags } from '#domain';

export type Row = Record<string, unknown>;

export const tagsJson = (tags: Tags) => JSON.stringify(Object.fromEntries(sortedTags(tags)));

function toCell(key: string, value: unknown): unknown {
  if (key === 'tags') return tagsJson(value as Tags);
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : value;
}

/**
 * Text that a spreadsheet would run as a formula gets a leading apostrophe. So does text that has
 * one already, so that a reader can always take one off.
 */
export const csvText = (rows: unknown[][]) =>
  Papa.unparse(rows, { escapeFormulae: /^[=+\-@\t\r']/ });

/** Pages of rows as CSV. */
export async function* toCsv(
  columns: string[],
  pages: AsyncIterable<Row[]>,
): AsyncGenerator<string> {
  yield `${csvText([columns])}\r\n`;
  for await (const rows of pages) {
    yield `${csvText(rows.map((row) => columns.map((key) => toCell(key, row[key]))))}\r\n`;
  }
}
