// Tables that need no time column, such as the rows that a classifier learns from.
import { InputError, quote } from '#domain';
import { isArff, parseArff } from '../arff/reader.js';
import type { Attribute, DataTable, Datum } from '../arff/table.js';
import type { Bytes } from './bytes.js';
import { nameOf, uniqueNames } from './names.js';
import { MissingMarks, commonMark, isNumber, parseNumber } from './numbers.js';
import { located } from './refusals.js';
import { SEPARATORS, type Row, clean, filledCells, rowsOf, sampleRows } from './rows.js';
import { FileText } from './text.js';

/** `cells` are as written, header first, so that the table can be written back unchanged. */
type TableText = { format: 'arff' } | { format: 'csv'; separator: string; cells: string[][] };

const MISSING = new MissingMarks(['?', 'nan', 'null', 'na', 'n/a']);

/** The separator that gives most rows the header's width. */
function findSeparator(head: string): string {
  const scores = SEPARATORS.map((separator) => {
    const rows = sampleRows(head, separator).filter(isContent);
    const width = rows[0]?.cells.length ?? 0;
    return width < 2 ? 0 : rows.filter(({ cells }) => cells.length === width).length;
  });
  const best = Math.max(...scores);
  return best === 0 ? ';' : SEPARATORS[scores.lastIndexOf(best)];
}

function isContent({ cells }: Row): boolean {
  return filledCells(cells).length > 0 && !/^(#\s|sep=)/.test(cells[0]);
}

/** A column is numeric if most of its filled cells are, and then a stray word is an error. */
function readColumn(name: string, at: number, rows: Row[]): [Attribute, Datum[]] {
  const texts = rows.map(({ cells }) => clean(cells[at]));
  const filled = texts.filter((text) => !MISSING.hasText(text));
  if (2 * filled.filter(isNumber).length <= filled.length) {
    const data = texts.map((text) => (text === '' || text === '?' ? null : text));
    const values = [...new Set(data)].filter((text) => text !== null);
    return [{ name, type: 'nominal', values }, data];
  }
  const mark =
    commonMark(filled) ?? (filled.some((text) => text.includes(',')) ? 'comma' : 'point');
  const data = texts.map((text, i) => {
    if (MISSING.hasText(text)) return null;
    const value = parseNumber(text, mark);
    if (!Number.isNaN(value)) return value;
    const cause = `${quote(text)} is not a number like the others; write ? for a missing value`;
    throw located(new InputError(cause), rows[i].line, name);
  });
  return [{ name, type: 'numeric' }, data];
}

/** Reads all of an ARFF file, or of delimited text whose first row is its header, into memory. */
export async function readDataTable(bytes: Bytes): Promise<DataTable & TableText> {
  const text = new FileText(bytes);
  const head = await text.head();
  if (isArff(head)) {
    let whole = '';
    for await (const piece of text.read()) whole += piece;
    return { format: 'arff', ...parseArff(whole) };
  }
  const separator = findSeparator(head);
  const pages: Row[][] = [];
  for await (const page of rowsOf(text.read(), separator)) pages.push(page);
  const [header, ...rows] = pages.flat().filter(isContent);
  if (rows.length === 0) throw new InputError('the file needs a header row and rows below it');
  const names = uniqueNames(header.cells.map((cell, at) => nameOf(cell) || `column ${at + 1}`));
  const ragged = rows.find(({ cells }) => cells.length !== names.length);
  if (ragged) {
    const cause = `the row has ${ragged.cells.length} cells, but the header has ${names.length}`;
    throw located(new InputError(cause), ragged.line);
  }
  const columns = names.map((name, at) => readColumn(name, at, rows));
  return {
    format: 'csv',
    separator,
    cells: [header, ...rows].map((row) => row.cells),
    relation: 'table',
    attributes: columns.map(([attribute]) => attribute),
    rows: rows.map((_, i) => columns.map(([, data]) => data[i])),
  };
}
