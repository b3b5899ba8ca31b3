import Papa from 'papaparse';
import { InputError, LIMITS } from '#domain';
import { lineTooLong } from './refusals.js';
import { type FileText, type Pieces, countLineEnds } from './text.js';

export const SEPARATORS = [',', ';', '\t', '|'];

export interface Row {
  /** Where the row starts in the file, from 1. */
  line: number;
  cells: string[];
}

/** A file as rows of cells, whatever it was stored as. */
export interface RowSource {
  /** A space for aligned columns. */
  separator: string;
  /** The first rows. */
  head: Row[];
  /** The rows from the start, for as far as it is cheap to look ahead. */
  peek(): AsyncIterable<Row[]>;
  read(): AsyncIterable<Row[]>;
}

export type Splitter = (pieces: Pieces) => AsyncIterable<Row[]>;

/** A cell's text. After a space, as in `1, "a"`, the CSV parser leaves the quotes on. */
export function clean(cell = ''): string {
  const text = cell.trim();
  return text.length > 1 && text[0] === '"' && text.endsWith('"') ? text.slice(1, -1).trim() : text;
}

export function filledCells(cells: string[]): string[] {
  return cells.map((cell) => clean(cell)).filter((text) => text !== '');
}

function parse(text: string, separator: string, firstLine: number, more: boolean) {
  // Fast mode splits strings, which is slower than the full parser's scan.
  const parser = new Papa.Parser({ delimiter: separator, newline: '\n', fastMode: false });
  const { data, errors, meta } = parser.parse(text, 0, more) as Papa.ParseResult<string[]>;
  const quoted = text.includes('"');
  let nextLine = firstLine;
  const rows = data.map((cells): Row => {
    const line = nextLine++;
    if (quoted) for (const cell of cells) nextLine += countLineEnds(cell);
    return { line, cells };
  });
  // An error in the unfinished last row may go away with the rest of that row.
  const broken: Row | undefined = rows[errors[0]?.row ?? rows.length];
  return { rows, nextLine, broken, rest: more ? text.slice(meta.cursor) : '' };
}

/** The rows in a file's first lines, with no checks: the separator may be the wrong one. */
export function sampleRows(head: string, separator: string): Row[] {
  return parse(head, separator, 1, false).rows;
}

export function checkLength({ line, cells }: Row): void {
  if (Buffer.byteLength(cells.join(',')) > LIMITS.lineBytes) {
    throw lineTooLong(line, 'look for an unclosed quote or missing line ends');
  }
}

/** Streams the rows of delimited text, some thousands at a time. */
export async function* rowsOf(pieces: Pieces, separator: string): AsyncGenerator<Row[]> {
  let rest = '';
  let line = 1;
  const take = (piece: string, more: boolean): Row[] => {
    const parsed = parse(rest + piece, separator, line, more);
    // A logger that lost power leaves half a last line. As one cell, it is refused alone.
    if (parsed.broken && !more && !rest.trimEnd().includes('\n')) return [{ line, cells: [rest] }];
    if (parsed.broken) {
      throw new InputError(
        `line ${parsed.broken.line}: a quoted cell is not closed, or has text after its closing quote`,
      );
    }
    ({ rest, nextLine: line } = parsed);
    // Only a row that spans pieces can be long.
    if (parsed.rows.length > 0) checkLength(parsed.rows[0]);
    checkLength({ line, cells: [rest] });
    return parsed.rows;
  };
  for await (const piece of pieces) yield take(piece, true);
  yield take('', false);
}

export async function rowSource(
  text: FileText,
  separator: string,
  split: Splitter,
  head?: Row[],
): Promise<RowSource> {
  const pages = head ? [head] : [];
  if (!head) for await (const rows of split([await text.head()])) pages.push(rows);
  async function* peek() {
    for await (const rows of split(text.peek())) {
      yield rows;
      if (text.isFull) return;
    }
  }
  return { separator, head: pages.flat(), peek, read: () => split(text.read()) };
}

export async function delimited(text: FileText, separator: string): Promise<RowSource> {
  const head = sampleRows(await text.head(), separator);
  return rowSource(text, separator, (pieces) => rowsOf(pieces, separator), head);
}
