import { formatValue } from '#domain';
import { dateConverter } from '../../arff/dates.js';
import { ArffReader, isArff } from '../../arff/reader.js';
import { located } from '../refusals.js';
import { type Row, rowSource } from '../rows.js';
import { readTable } from '../table/reader.js';
import { type Pieces, wholeLines } from '../text.js';
import type { Kind } from './kind.js';

/** A header, which takes the place of the line above the first data, and then the data. */
async function* arffRows(pieces: Pieces): AsyncGenerator<Row[]> {
  const reader = new ArffReader();
  let dates: (((text: string) => string) | undefined)[] | undefined;
  for await (const [piece, first] of wholeLines(pieces)) {
    const rows: Row[] = [];
    for (const [i, text] of piece.split('\n').entries()) {
      const line = first + i;
      const data = reader.read(text, line);
      if (!data) continue;
      try {
        if (!dates) rows.push({ line: line - 1, cells: reader.attributes.map(({ name }) => name) });
        dates ??= reader.attributes.map((one) =>
          one.type === 'date' ? dateConverter(one.pattern) : undefined,
        );
        const cells = data.map((datum, at) => {
          if (typeof datum === 'number') return formatValue(datum);
          return datum === null ? '' : (dates![at]?.(datum) ?? datum);
        });
        rows.push({ line, cells });
      } catch (error) {
        throw located(error, line);
      }
    }
    yield rows;
  }
}

export const ARFF: Kind = {
  name: 'arff',
  recognises: isArff,
  async read(text, options, output) {
    const source = await rowSource(text, ',', arffRows);
    if (source.head.length > 0)
      await readTable(source, { header: source.head[0] }, options, output);
  },
};
