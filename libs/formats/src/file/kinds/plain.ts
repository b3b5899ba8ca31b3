import type { ImportOptions } from '#domain';
import { alignedRows } from '../aligned.js';
import { type RowSource, SEPARATORS, delimited, rowSource } from '../rows.js';
import { chooseSource } from '../table/layout.js';
import { readTable } from '../table/reader.js';
import type { FileText } from '../text.js';
import type { Kind } from './kind.js';

/** The text's rows, split by whichever separator makes a table of them. */
export async function findRows(text: FileText, options: ImportOptions): Promise<RowSource> {
  const head = await text.head();
  const declared = /^"?sep=([^\w\n"])/i.exec(head)?.[1];
  const sources = [];
  for (const separator of declared ? [declared] : SEPARATORS) {
    if (sources.length === 0 || head.includes(separator))
      sources.push(await delimited(text, separator));
  }
  if (!declared && head.includes(' ')) sources.push(await rowSource(text, ' ', alignedRows));
  return chooseSource(sources, options);
}

export const PLAIN: Kind = {
  name: 'csv',
  recognises: () => true,
  async read(text, options, output) {
    await readTable(await findRows(text, options), { isGuarded: true }, options, output);
  },
};
