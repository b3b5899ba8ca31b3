import { InputError, type ImportOptions, quote } from '#domain';
import { isNumber } from '../numbers.js';
import type { Output } from '../output.js';
import { listOf } from '../refusals.js';
import { delimited } from '../rows.js';
import { findLayout } from '../table/layout.js';
import { readTable } from '../table/reader.js';
import { FileText } from '../text.js';
import type { Sheet } from './sheets.js';

/** A sheet with this many rows of readings is a table, and no list of settings or events. */
const ENOUGH_ROWS = 100;

const rowsOf = ({ csv }: Sheet) => delimited(new FileText([Buffer.from(csv)], 'utf-8'), ',');

async function countRows(sheet: Sheet, options: ImportOptions): Promise<number> {
  try {
    const { sample } = findLayout(await rowsOf(sheet), options);
    // The first column is a time or a row number.
    const filled = sample.filter(({ cells }) => cells.slice(1).some(isNumber));
    return Math.min(filled.length, ENOUGH_ROWS);
  } catch (error) {
    if (error instanceof InputError) return 0;
    throw error;
  }
}

/** Reads the sheet that --sheet names, or else the first with a table of readings. */
export async function readWorkbook(
  sheets: Sheet[],
  options: ImportOptions,
  output: Output,
): Promise<void> {
  const counts: number[] = [];
  for (const sheet of sheets) counts.push(await countRows(sheet, options));
  const names = sheets.map(({ name }) => name);
  const at = options.sheet ? names.indexOf(options.sheet) : counts.indexOf(Math.max(...counts));
  if (at < 0) {
    throw new InputError(
      `--sheet: there is no sheet ${quote(options.sheet ?? '')}, only ${listOf(names)}`,
    );
  }
  if (sheets.length > 1) output.note(`Sheet ${quote(names[at])} was read.`);
  const others = names.filter(
    (_, i) => i !== at && counts[i] >= Math.min(counts[at], 5) && counts[i] > 0,
  );
  if (others.length > 0 && !options.sheet) {
    output.note(
      `These sheets also hold readings, and each needs its own import with --sheet: ${listOf(others)}.`,
    );
  }
  await readTable(await rowsOf(sheets[at]), {}, options, output);
}
