import { buffer } from 'node:stream/consumers';
import { InputError, type Batch, type ImportOptions } from '#domain';
import { type Bytes, atMost, gunzipped, withSignature } from './bytes.js';
import { ARFF } from './kinds/arff.js';
import { INFLUX, OPENTSDB } from './kinds/lines.js';
import { NDBC } from './kinds/ndbc.js';
import { type AsyncBuffer, readParquet } from './kinds/parquet.js';
import { PLAIN } from './kinds/plain.js';
import { RDB } from './kinds/rdb.js';
import type { Sheet } from './kinds/sheets.js';
import { SRML } from './kinds/srml.js';
import { TOA5 } from './kinds/toa5.js';
import { readWorkbook } from './kinds/workbook.js';
import { type FileResult, Output } from './output.js';
import { FileText } from './text.js';

export { readDataTable } from './data-table.js';
export { type Sheet, sheetsOf } from './kinds/sheets.js';
export { shortestFloat } from './numbers.js';
export { parseEpoch } from './time/epochs.js';
export { StampParser } from './time/stamps.js';
export { Timeline } from './time/timeline.js';
export { Zone } from './time/zone.js';

/** Tried in order. */
const KINDS = [ARFF, TOA5, NDBC, RDB, SRML, INFLUX, OPENTSDB, PLAIN];
const MAX_WORKBOOK_BYTES = 12 * 1024 * 1024;

/** What reading a file needs from outside. */
export interface FileHost {
  /** Takes the readings in row order, one batch at a time. */
  store(this: void, batch: Batch): Promise<void>;
  /** Keeps a file where any part of it can be read, as Parquet's index is at its end. */
  spool(bytes: Bytes): Promise<AsyncBuffer>;
  /** Calls `sheetsOf`, which may take much time and memory. */
  sheetsOf(workbook: Uint8Array): Promise<Sheet[]>;
}

/** Returns the name of the format. */
async function readAny(file: Bytes, options: ImportOptions, host: FileHost, output: Output) {
  let [signature, bytes] = await withSignature(file);
  if (signature.startsWith('\x1f\x8b')) [signature, bytes] = await withSignature(gunzipped(bytes));
  if (signature === 'PAR1') {
    await readParquet(await host.spool(bytes), options, output);
    return 'parquet';
  }
  if (signature === 'PK\x03\x04') {
    const workbook = await buffer(
      atMost(bytes, MAX_WORKBOOK_BYTES, ' for a workbook; save it as CSV'),
    );
    await readWorkbook(await host.sheetsOf(workbook), options, output);
    return 'xlsx';
  }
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

/** Reads a file in one pass. An `InputError` refuses it whole, so the host must discard what it was given. */
export async function readFile(
  bytes: Bytes,
  options: ImportOptions,
  host: FileHost,
): Promise<FileResult> {
  const output = new Output(options, host.store);
  try {
    return await output.finish(await readAny(bytes, options, host, output));
  } finally {
    await output.settle();
  }
}
