// Campbell Scientific's table format. Four rows head it: the logger, names, units and processing.
import { quote } from '#domain';
import { clean } from '../rows.js';
import { readTable } from '../table/reader.js';
import type { Kind } from './kind.js';
import { findRows } from './plain.js';

export const TOA5: Kind = {
  name: 'toa5',
  recognises: (head) => /^\s*"?TOA5"?\s*[,;\t]/m.test(head.slice(0, 1000)),
  async read(text, options, output) {
    const source = await findRows(text, options);
    const rows = source.head;
    const cells = rows.find((row) => clean(row.cells[0]) === 'TOA5')?.cells ?? [];
    output.note(
      `The file names its station ${quote(clean(cells[1]))} and its table ${quote(clean(cells[7]))}.`,
    );
    const header = rows.find((row) => /^(timestamp|tmstamp)$/i.test(clean(row.cells[0])));
    const dialect = { header, hasUnitsRow: true, missingIn: () => ['INF', '+INF', '-INF'] };
    await readTable(source, dialect, options, output);
  },
};
