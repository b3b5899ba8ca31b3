// The US Geological Survey's tab-separated format. Comments describe the columns, a row of types
// such as `5s 14n` follows the header, and each further site repeats all three.
import { quote } from '#domain';
import { readTable } from '../table/reader.js';
import type { Kind } from './kind.js';
import { findRows } from './plain.js';

const TYPES = /^"?\d*[sdn]("?[\t,;]"?\d*[sdn])+"?[\t,; ]*$/im;
/** The series, parameter and perhaps statistic, which joined by `_` make the column's name. */
const DESCRIPTION = /^#\s+(\d+)\s+(\d{5})\s+(?:(\d{5})\s+)?(\S.*?)\s*$/;
const UNIT_WORD =
  /\b(feet|inches|meters|miles|degrees|per|percent|units?|volts|millibars|seconds)\b/;
/** What stands in place of a value: ice, equipment fault, seasonal, discontinued and so on. */
const NO_VALUE = 'Ice Eqp Ssn Dis Bkw Fld Rat Mnt Dry Pr Pmp Tst ZFl ***'.split(' ');

export const RDB: Kind = {
  name: 'rdb',
  recognises: (head) => TYPES.test(head),
  async read(text, options, output) {
    const units = new Map<string, string | undefined>();
    const onComment = (comment: string) => {
      const [, series, parameter, statistic, description] = DESCRIPTION.exec(comment) ?? [];
      if (!description) return;
      const column = [series, parameter, statistic].filter(Boolean).join('_');
      const parts = description.replace(/ \((Mean|Maximum|Minimum|Median|Sum)\)/, '').split(/, */);
      units.set(
        column,
        parts.slice(1).findLast((part) => UNIT_WORD.test(part) && !/angle/.test(part)),
      );
      output.note(`Column ${quote(column)} is ${quote(parts[0])}.`);
    };
    const source = await findRows(text, options);
    const types = source.head.findIndex(({ cells }) => TYPES.test(cells.join('\t')));
    const dialect = {
      header: source.head[types - 1],
      missingIn: () => NO_VALUE,
      onComment,
      unitOf: (column: string) => units.get(column),
    };
    await readTable(source, dialect, options, output);
  },
};
