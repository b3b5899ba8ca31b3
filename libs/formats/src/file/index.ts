import { InputError, type Batch, type ImportOptions, type ImportReport } from '#domain';
import { Output } from './output.js';
import { isSrml, readSrml } from './srml/reader.js';
import { readTable } from './table/reader.js';
import { FileText } from './text.js';

export { readDataTable } from './data-table.js';

interface Format {
  name: string;
  recognises(head: string): boolean;
  read(text: FileText, options: ImportOptions, output: Output): Promise<void>;
}

/** Tried in order. A file that none recognises is read as a table. */
const FORMATS: Format[] = [{ name: 'srml', recognises: isSrml, read: readSrml }];
const TABLE = { name: 'csv', read: readTable };

/**
 * Reads a file in one pass and hands its readings to `store` in row order. An `InputError` refuses
 * the whole file, so the caller must discard what it was given before.
 */
export async function readFile(
  bytes: AsyncIterable<Uint8Array>,
  options: ImportOptions,
  store: (batch: Batch) => Promise<void>,
): Promise<ImportReport> {
  const text = new FileText(bytes, options.encoding);
  try {
    const head = await text.head();
    if (head.trim() === '') throw new InputError('the file is empty');
    const format = FORMATS.find((candidate) => candidate.recognises(head)) ?? TABLE;
    const output = new Output(options.tag, store);
    await format.read(text, options, output);
    return await output.finish(format.name);
  } finally {
    await text.close();
  }
}
