import { InputError, type Batch, type ImportOptions } from '#domain';
import { type Bytes, atMost, gunzipped, withSignature } from './bytes.js';
import { ARFF } from './kinds/arff.js';
import { INFLUX, OPENTSDB } from './kinds/lines.js';
import { NDBC } from './kinds/ndbc.js';
import { type AsyncBuffer, readParquet } from './kinds/parquet.js';
import { PLAIN } from './kinds/plain.js';
import { RDB } from './kinds/rdb.js';
import { sheetsOf } from './kinds/sheets.js';
import { SRML } from './kinds/srml.js';
import { TOA5 } from './kinds/toa5.js';
import { readWorkbook } from './kinds/workbook.js';
import { type FileResult, Output } from './output.js';
import { FileText } from './text.js';

export { readDataTable } from './data-table.js';
export type { FileResult };
export { shortestFloat } from './numbers.js';
export { parseEpoch } from './time/epochs.js';
export { StampParser } from './time/stamps.js';
export { Timeline } from './time/timeline.js';
export { Zone } from './time/zone.js';

/** Tried in order. */
const KINDS = [ARFF, TOA5, NDBC, RDB, SRML, INFLUX, OPENTSDB, PLAIN];
const MAX_WORKBOOK_BYTES = 12 * 1024 * 1024;

export type BinaryFormat = 'parquet' | 'xlsx';
type Store = (batch: Batch) => Promise<void>;

/** What reading a file needs from outside. */
export interface FileHost {
  /** Takes the readings in row order, one batch at a time. */
  store: Store;
  /** Gathers the bytes and calls `readBinary`, which may take much time and memory. */
  readBinary: (
    format: BinaryFormat,
    bytes: Bytes,
    options: ImportOptions,
    store: Store,
  ) => Promise<FileResult>;
}

/** `read` returns the name of the format. */
async function withOutput(
  options: ImportOptions,
  store: Store,
  read: (output: Output) => Promise<string>,
): Promise<FileResult> {
  const output = new Output(options, store);
  try {
    return await output.finish(await read(output));
  } finally {
    await output.settle();
  }
}

async function readText(bytes: Bytes, options: ImportOptions, output: Output): Promise<string> {
  const text = new FileText(bytes, options.encoding);
  try {
    const head = await text.head();
    if (head.trim() === '') throw new InputError('the file is empty');
    const kind = KINDS.find((candidate) => candidate.recognises(head))!;
    await kind.read(text, options, output);
    return kind.name;
  } finally {
    await text.close();
  }
}

/** These formats keep their index at the end, so any part of the file must be readable. */
export function readBinary(
  format: BinaryFormat,
  file: AsyncBuffer,
  options: ImportOptions,
  store: Store,
): Promise<FileResult> {
  return withOutput(options, store, async (output) => {
    if (format === 'parquet') await readParquet(file, options, output);
    else await readWorkbook(await sheetsOf(await file.slice(0)), options, output);
    return format;
  });
}

/** Reads a file in one pass. An `InputError` refuses it whole, so the host must discard what it was given. */
export async function readFile(
  file: Bytes,
  options: ImportOptions,
  { store, readBinary }: FileHost,
): Promise<FileResult> {
  let [signature, bytes] = await withSignature(file);
  if (signature.startsWith('\x1f\x8b')) [signature, bytes] = await withSignature(gunzipped(bytes));
  if (signature === 'PAR1') return readBinary('parquet', bytes, options, store);
  if (signature === 'PK\x03\x04') {
    const workbook = atMost(bytes, MAX_WORKBOOK_BYTES, ' for a workbook; save it as CSV');
    return readBinary('xlsx', workbook, options, store);
  }
  return withOutput(options, store, (output) => readText(bytes, options, output));
}
