// The text files of NOAA's National Data Buoy Center: a table whose times are always UTC.
import { readTable } from '../table/reader.js';
import type { Kind } from './kind.js';
import { findRows } from './plain.js';

/** Recent files write MM for no reading. The archives write more nines than the column can otherwise hold. */
const NINES: [RegExp, string][] = [
  [/^(WSPD|GST|WVHT|DPD|APD|VIS|TIDE)$/, '99'],
  [/^(WD|WDIR|MWD|GDR|ATMP|WTMP|DEWP)$/, '999'],
  [/^(PRES|BAR|GTIME|HEIGHT)$/, '9999'],
];
const missingIn = (name: string) =>
  NINES.filter(([names]) => names.test(name)).map(([, mark]) => mark);

export const NDBC: Kind = {
  name: 'ndbc',
  // Others have such time columns too, but neither the units row nor these names.
  recognises: (head) =>
    /^\s*(#YY\W+MM\W+DD\W+hh(mm)?\b.*\n\s*#yr|#?YY(YY)?\W+MM\W+DD\W+hh(\W+mm)?\W+(WD|WDIR)\b)/m.test(
      head.slice(0, 2000),
    ),
  async read(text, options, output) {
    const source = await findRows(text, options);
    output.note('NDBC times were read as UTC.');
    const hasUnitsRow = source.head.some(({ cells }) => cells[0].startsWith('#yr'));
    await readTable(source, { timezone: 'UTC', hasUnitsRow, missingIn }, options, output);
  },
};
