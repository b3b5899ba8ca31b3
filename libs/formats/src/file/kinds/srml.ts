// The archive format of the University of Oregon's Solar Radiation Monitoring Laboratory. The header
// holds the station, the year, and each element's code followed by 0. A row holds the day of the
// year, the time as HHMM, and each element's value followed by its quality flag.
import { InputError } from '#domain';
import { uniqueNames } from '../names.js';
import type { Output } from '../output.js';
import { located } from '../refusals.js';
import { type Row, clean, rowSource, rowsOf } from '../rows.js';
import { readTable } from '../table/reader.js';
import type { Pieces } from '../text.js';
import { Zone } from '../time/zone.js';
import type { Kind } from './kind.js';

const HEADER = /^ *\d{4,6}([\t,;]) *(?:19|20)\d\d(?:\1 *\d\w{3}\1 *0)+[\t,; ]*$/;
const MAX_TITLE_LINES = 10;
const BAD_FLAG = 99;

/** A copy that went through a spreadsheet may have gained titles, quotes or another separator. */
function findSeparator(head: string): string | undefined {
  for (const line of head.split('\n', MAX_TITLE_LINES)) {
    const separator = HEADER.exec(line.replaceAll('"', ''))?.[1];
    if (separator) return separator;
    // Rows of a table that only look like the header have that table's header above them.
    if (line.split(/[\t,;]/).filter((cell) => cell.trim() !== '').length > 3) break;
  }
  return undefined;
}

/** Rewrites the rows as those of a plain table, with the year in each. */
class Rewriter {
  private station?: string;
  private year = '';
  private lastDay = 0;

  constructor(private readonly output: Output) {}

  rewrite({ line, cells: raw }: Row): Row {
    const cells = raw.map((cell) => clean(cell));
    // Monthly files are often joined, each with its header.
    if (cells[0].length > 3 && HEADER.test(cells.join('\t'))) {
      return {
        line,
        cells: this.header(
          cells.filter((cell) => cell !== ''),
          line,
        ),
      };
    }
    if (this.station === undefined) return { line, cells: [''] };
    if (!/^\d+$/.test(cells[0])) return { line, cells };
    if (Number(cells[0]) === 1 && this.lastDay >= 365) {
      throw located(
        new InputError(`day 1 follows the last day of ${this.year} with no header for a new year`),
        line,
      );
    }
    this.lastDay = Number(cells[0]);
    for (let at = 3; at < cells.length; at += 2)
      if (Number(cells[at]) === BAD_FLAG) cells[at - 1] = '';
    return { line, cells: [this.year, ...cells] };
  }

  private header([station, year, ...pairs]: string[], line: number): string[] {
    if ((this.station ??= station) !== station) {
      const cause = `station ${station} follows station ${this.station}; import each from its own file, with its own --tag station=NAME`;
      throw located(new InputError(cause), line);
    }
    this.year = year;
    this.lastDay = 0;
    this.output.note(`The file is from SRML station ${station}.`);
    const codes = uniqueNames(pairs.filter((_, i) => i % 2 === 0));
    return ['year', 'day', 'hhmm', ...codes.flatMap((code) => [code, `${code} flag`])];
  }
}

export const SRML: Kind = {
  name: 'srml',
  recognises: (head) => findSeparator(head) !== undefined,
  async read(text, options, output) {
    if (options.timezone === undefined) {
      throw new InputError(
        'SRML files are in local standard time and name no zone; give --timezone, ' +
          'such as --timezone=-08:00 for Oregon',
      );
    }
    const separator = findSeparator(await text.head())!;
    async function* split(pieces: Pieces) {
      const rewriter = new Rewriter(output);
      for await (const rows of rowsOf(pieces, separator))
        yield rows.map((row) => rewriter.rewrite(row));
    }
    const source = await rowSource(text, separator, split);
    const at = source.head.findIndex(({ cells }) => cells[0] === 'year');
    const year = Number(
      source.head.slice(at).find(({ cells }) => /^\d{4}$/.test(cells[0]))?.cells[0] ?? 2000,
    );
    const offset = new Zone(options.timezone).standardOffset(year);
    const timezone =
      (offset < 0 ? '-' : '+') + new Date(Math.abs(offset)).toISOString().slice(11, 16);
    output.note(`Times were read in standard time (${timezone}) all year.`);
    await readTable(source, { header: source.head[at], timezone }, options, output);
  },
};
