import Papa from 'papaparse';
import { type Tags, sortedTags } from '#domain';

export type Row = Record<string, unknown>;

export const tagsJson = (tags: Tags) => JSON.stringify(Object.fromEntries(sortedTags(tags)));

/**
 * Text that a spreadsheet would run as a formula gets a leading apostrophe. So does text that has
 * one already, so that a reader can always take one off.
 */
export const csvText = (rows: unknown[][]) =>
  Papa.unparse(rows, { escapeFormulae: /^[=+\-@\t\r']/ });

/** Writes one column's cells. Quoting is slow, and most rows repeat the text of the one before. */
function cellWriter(key: string): (value: unknown) => string {
  let [last, cell] = ['', ''];
  return (value) => {
    if (typeof value === 'number' || typeof value === 'boolean') return String(value);
    if (value === null || value === undefined) return '';
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    if (text !== last)
      [last, cell] = [text, csvText([[key === 'tags' ? tagsJson(value as Tags) : text]])];
    return cell;
  };
}

/** Pages of rows as CSV. */
export async function* toCsv(
  columns: string[],
  pages: AsyncIterable<Row[]>,
): AsyncGenerator<string> {
  const writers = columns.map(cellWriter);
  const lineOf = (row: Row) => `${columns.map((key, i) => writers[i](row[key])).join()}\r\n`;
  yield `${csvText([columns])}\r\n`;
  for await (const rows of pages) yield rows.map(lineOf).join('');
}
