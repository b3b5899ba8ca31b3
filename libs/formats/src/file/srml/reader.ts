// The archive format of the University of Oregon's Solar Radiation Monitoring Laboratory. The header
// holds the station, the year, and each element's code followed by 0. A row holds the day of the
// year, the time as HHMM, and each element's value followed by its quality flag.
import { DAY, HOUR, InputError, MINUTE, quote, type ImportOptions } from '#domain';
import { isWanted, uniqueNames } from '../names.js';
import { MissingMarks, isNumber, parseNumber } from '../numbers.js';
import type { FileSeries, Output } from '../output.js';
import { checkColumnsExist, located } from '../refusals.js';
import { clean, rowsOf, type Row } from '../rows.js';
import type { FileText } from '../text.js';
import { Zone } from '../time/zone.js';

const HEADER = /^ *\d{4,6}([\t,;]) *(?:19|20)\d\d(?:\1 *\d\w{3}\1 *0)+[\t,; ]*$/;
const MAX_TITLE_LINES = 10;
const BAD_FLAG = 99;

/** A copy that went through a spreadsheet may have gained titles, quotes or another separator. */
function findHeader(head: string) {
  for (const [i, line] of head.split('\n', MAX_TITLE_LINES).entries()) {
    const separator = HEADER.exec(line.replaceAll('"', ''))?.[1];
    if (separator) return { line: i + 1, separator };
    // Rows of a table that only look like the header have that table's header above them.
    if (line.split(/[\t,;]/).filter((cell) => cell.trim() !== '').length > 3) break;
  }
  return undefined;
}

export function isSrml(head: string): boolean {
  return findHeader(head) !== undefined;
}

interface Header {
  station: string;
  year: number;
  /** When the year begins at the station, and how many days it has. */
  start: number;
  days: number;
  elements: { code: string; wanted: boolean; series?: FileSeries }[];
}

class SrmlReader {
  private header?: Header;
  private lastDay = 0;
  private readonly missing: MissingMarks;
  readonly codes = new Set<string>();

  constructor(
    private readonly zone: Zone,
    private readonly options: ImportOptions,
    private readonly output: Output,
  ) {
    this.missing = new MissingMarks(options.missing);
  }

  read(row: Row): void {
    const cells = row.cells.map((cell) => clean(cell));
    if (cells.every((cell) => cell === '')) return;
    let column: string | undefined;
    try {
      // Monthly files are often joined, each with its header.
      if (!this.header || (cells[0].length > 3 && HEADER.test(cells.join('\t')))) {
        this.readHeader(cells.filter((cell) => cell !== ''));
        return;
      }
      const { elements } = this.header;
      const width = 2 + 2 * elements.length;
      if (cells.length < width || cells.slice(width).some((cell) => cell !== '')) {
        throw new InputError(`the row has ${cells.length} cells, but the header has ${width}`);
      }
      const t = this.timeOf(cells[0], cells[1], this.header);
      for (const [i, element] of elements.entries()) {
        if (!element.wanted) continue;
        column = element.code;
        const value = this.valueOf(cells[2 + 2 * i], cells[3 + 2 * i]);
        if (value === undefined) this.output.missing++;
        else this.output.add((element.series ??= this.output.series(element.code)), t, value);
      }
    } catch (error) {
      throw located(error, row.line, column);
    }
  }

  private readHeader([station, yearText, ...pairs]: string[]): void {
    if (this.header && station !== this.header.station) {
      throw new InputError(
        `station ${station} follows station ${this.header.station}; ` +
          'import each from its own file, with its own --tag station=NAME',
      );
    }
    const year = Number(yearText);
    const codes = uniqueNames(pairs.filter((_, i) => i % 2 === 0));
    for (const code of codes) this.codes.add(code);
    const offset = this.zone.standardOffset(year);
    this.lastDay = 0;
    this.header = {
      station,
      year,
      start: Date.UTC(year, 0) - offset,
      days: (Date.UTC(year + 1, 0) - Date.UTC(year, 0)) / DAY,
      elements: codes.map((code) => ({ code, wanted: isWanted(code, this.options) })),
    };
    const hours = `${offset < 0 ? '' : '+'}${offset / HOUR}`;
    this.output.note(`SRML station ${station}, read in standard time (UTC${hours}) all year.`);
  }

  private timeOf(dayText: string, clockText: string, { year, start, days }: Header): number {
    const day = /^\d+$/.test(dayText) ? Number(dayText) : 0;
    if (day < 1 || day > days) throw new InputError(`${quote(dayText)} is not a day of ${year}`);
    if (day === 1 && this.lastDay === days) {
      throw new InputError(`day 1 follows the last day of ${year} with no header for a new year`);
    }
    this.lastDay = day;
    const clock = Number(clockText);
    if (!/^\d+$/.test(clockText) || clock > 2400 || clock % 100 > 59) {
      throw new InputError(`${quote(clockText)} is not a time from 0000 to 2400`);
    }
    return start + (day - 1) * DAY + Math.floor(clock / 100) * HOUR + (clock % 100) * MINUTE;
  }

  private valueOf(text: string, flag: string): number | undefined {
    if (Number(flag) === BAD_FLAG || this.missing.hasText(text)) return undefined;
    if (!/^\d+$/.test(flag)) throw new InputError(`${quote(flag)} is not a quality flag`);
    const value = parseNumber(text, this.options.decimal ?? 'point');
    if (Number.isNaN(value)) {
      if (isNumber(text))
        throw new InputError(`${quote(text)} has another decimal mark; give --decimal`);
      throw new InputError(
        `${quote(text)} is not a number; if it means "no reading", give --missing ${quote(text)}`,
      );
    }
    return this.missing.hasValue(value) ? undefined : value;
  }
}

export async function readSrml(
  text: FileText,
  options: ImportOptions,
  output: Output,
): Promise<void> {
  if (options.timezone === undefined) {
    throw new InputError(
      'SRML files are in local standard time and name no zone; give --timezone, ' +
        'such as --timezone=-08:00 for Oregon',
    );
  }
  const reader = new SrmlReader(new Zone(options.timezone), options, output);
  const { line = 1, separator = '\t' } = findHeader(await text.head()) ?? {};
  for await (const rows of rowsOf(text.read(), separator)) {
    for (const row of rows) if (row.line >= line) reader.read(row);
    await output.storeIfFull();
  }
  checkColumnsExist('--columns', options.columns, [...reader.codes]);
  checkColumnsExist('--skip-columns', options.skipColumns, [...reader.codes]);
}
