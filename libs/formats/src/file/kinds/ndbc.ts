// The text files of NOAA's National Data Buoy Center: a table whose times are always UTC.
import { readTable } from '../table/reader.js';
import type { Kind } from './kind.js';
import { findRows } from './plain.js';

export const NDBC: Kind = {
  name: 'ndbc',
  // Others have such time columns too, but neither the units row nor these names.
  recognises: (head) =>
    /^\s*(#YY\W+MM\W+DD\W+hh\b.*\n\s*#yr|#?YY(YY)?\W+MM\W+DD\W+hh(\W+mm)?\W+(WD|WDIR)\b)/m.test(
      head.slice(0, 2000),
    ),
  async read(text, options, output) {
    const source = await findRows(text, options);
    output.note('NDBC times were read as UTC.');
    const hasUnitsRow = source.head.some(({ cells }) => cells[0].startsWith('#yr'));
    if (!source.head.some(({ cells }) => cells.slice(5).includes('MM'))) {
      output.note(
        'NDBC archives write 99, 999 or 9999 for no reading; see --missing and --columns.',
      );
    }
    await readTable(source, { timezone: 'UTC', hasUnitsRow }, options, output);
  },
};
