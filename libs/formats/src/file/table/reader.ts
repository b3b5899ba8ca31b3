import { InputError, quote, type ImportOptions } from '#domain';
import { rejoined } from '../names.js';
import { isNumber } from '../numbers.js';
import type { Output } from '../output.js';
import { checkColumnsExist, placeOf } from '../refusals.js';
import { clean, filledCells, type Row, type RowSource } from '../rows.js';
import type { DateOrder } from '../time/dates.js';
import { stampShape } from '../time/stamps.js';
import { Block } from './block.js';
import { type TableSettings, columnNames } from './columns.js';
import type { Dialect } from './dialect.js';
import { findLayout, isComment, isTimeName, isUnits, layoutBelow, type Layout } from './layout.js';
import { Sources } from './sources.js';
import { findTimeColumns } from './time-columns.js';
import { Times, findDateOrder, statedOrder } from './times.js';

/** How many title rows may stand above a header in the middle of a file. */
const MAX_TITLE_ROWS = 60;
/** How many rows below such a header show what its columns hold. */
const SAMPLE_ROWS = 200;
/** Up to this many refused rows are mishaps, whatever their share. */
const FEW_ROWS = 20;
const SUMMARY =
  /^(grand )?(totals?|sum|summe|gesamt|mean|average|avg|min(imum)?|max(imum)?|count):?$/i;

/** Sorts a table's rows into data, further headers, and rows that can safely be passed over. */
class TableReader {
  private block: Block;
  private readonly sources = new Sources();
  private readonly names = new Set<string>();
  private readonly rows = { read: 0, refused: 0 };
  /** Rows without a time. They are titles if a header follows, and are refused otherwise. */
  private strays: Row[] = [];
  /** The rows from a new header on, until there are enough to judge it. */
  private waiting: Row[] = [];
  private lastHeading = 0;
  private belowHeader = false;

  constructor(
    layout: Layout,
    private readonly order: DateOrder | undefined,
    private readonly firstStated: DateOrder | undefined,
    private readonly settings: TableSettings,
    private readonly output: Output,
  ) {
    this.block = this.newBlock(layout);
  }

  read(page: Row[], isLast = false): void {
    const rows = this.waiting.length > 0 ? this.waiting.concat(page) : page;
    this.waiting = [];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      if (row.line <= this.lastHeading) continue;
      const outcome = this.block.read(row);
      if (outcome !== 'no time') {
        this.rows[outcome]++;
        if (this.strays.length > 0) this.refuseStrays();
        this.belowHeader = false;
      } else if (!this.mayBeHeader(row, this.belowHeader)) this.readOther(row);
      else if (rows.length - i < SAMPLE_ROWS && !isLast) {
        this.waiting = rows.slice(i);
        break;
      } else this.readHeader(row, rows.slice(i + 1, i + SAMPLE_ROWS));
    }
    if (this.rows.refused > 50_000) this.checkShare();
  }

  finish(): void {
    this.read([], true);
    this.refuseStrays();
    this.checkShare();
    this.checkNames(() => true);
    this.block.finish();
    this.sources.finish(this.output);
  }

  checkNames(isDue: (name: string) => boolean): void {
    const { columns, skipColumns } = this.settings.options;
    checkColumnsExist('--columns', columns?.filter(isDue), [...this.names]);
    checkColumnsExist('--skip-columns', skipColumns?.filter(isDue), [...this.names]);
  }

  /** So many bad rows mean that the file was misunderstood, and the good ones may be too. */
  private checkShare(): void {
    const { read, refused } = this.rows;
    if (refused < Math.max(read, 1) && (refused <= FEW_ROWS || 10 * refused < read)) return;
    const count = refused > 1 ? ` (${refused} of ${read + refused} rows cannot be read)` : '';
    if (refused > 0) throw new InputError(this.output.refused.causes[0] + count);
  }

  /** Joined files and some sondes repeat the header, perhaps with other columns. */
  private hasSameTimeNames({ cells }: Row): boolean {
    const known = this.block.layout.header.cells;
    const { positions } = this.block.times.columns;
    return (
      cells.length > 1 &&
      positions.every((at) => clean(cells[at]) === clean(known[at])) &&
      (clean(known[positions[0]]) !== '' || cells.join() === known.join())
    );
  }

  private mayBeHeader(row: Row, belowHeader: boolean): boolean {
    if (this.hasSameTimeNames(row)) return true;
    const filled = filledCells(row.cells);
    const isWords = !filled.some((text) => isNumber(text) || stampShape(text));
    const isBelow = belowHeader && (isUnits(row) || this.settings.dialect.hasUnitsRow);
    return filled.length > 1 && isWords && filled.some(isTimeName) && !isComment(row) && !isBelow;
  }

  private readHeader(header: Row, following: Row[]): void {
    const isSame = columnNames(header).join('\0') === this.block.columns.names.join('\0');
    if (!isSame) {
      const next = following.findIndex((row) => this.mayBeHeader(row, true));
      const below = next < 0 ? following : following.slice(0, next);
      const layout = layoutBelow(header, below, this.settings.options);
      // A remark such as "time, reset" is narrower than the rows that follow it.
      const isWide = filledCells(layout?.sample[0].cells ?? []).length <= header.cells.length;
      if (layout && (isWide || this.hasSameTimeNames(header))) {
        this.block.finish();
        this.block = this.newBlock(layout);
      } else if (layout) return this.readOther(header);
      else if (below.length === SAMPLE_ROWS - 1) {
        throw new InputError(
          `line ${header.line} looks like a header, but no row with a time follows it`,
        );
      }
    }
    if (this.strays.length > 0) {
      this.output.note(
        `The lines from ${this.strays[0].line} to the header on line ${header.line} were read as titles.`,
      );
    }
    this.strays = [];
    this.belowHeader = true;
  }

  private readOther(row: Row): void {
    const filled = filledCells(row.cells);
    if (filled.length === 0) return;
    const hasNumber = filled.some(isNumber);
    const time = this.block.times.columns.text(row.cells).trim();
    const isRemark = filled.length === 1 && !/\d/.test(filled[0]);
    const isSummary = filled.some((text) => SUMMARY.test(text)) && !/^\d.*\D\d/.test(time);
    // A spreadsheet error such as #REF! in place of a time starts like a comment.
    if (isComment(row) && !(hasNumber && /^#\S*$/.test(clean(row.cells[0])) && !/\d/.test(time))) {
      this.settings.dialect.onComment?.(row.cells.join(' '));
    } else if (isRemark || isSummary) this.passOver(row);
    else if (this.belowHeader && !hasNumber) return;
    else if (this.strays.push(row) > MAX_TITLE_ROWS || /^\d/.test(time)) this.refuseStrays();
  }

  private newBlock(layout: Layout): Block {
    const { settings, output } = this;
    const names = columnNames(layout.header);
    for (const name of names) this.names.add(name);
    const time = findTimeColumns(names, layout, settings.options);
    const stated = statedOrder(layout, time);
    // What the first header states has been held against the dates.
    const isNew = !settings.options.dateOrder && stated !== this.firstStated;
    const times = new Times(
      time,
      (isNew && stated) || this.order,
      layout,
      settings.options,
      output,
    );
    this.lastHeading = (layout.subheadings.at(-1) ?? layout.header).line;
    return new Block(layout, times, this.sources, settings, output);
  }

  private passOver({ line, cells }: Row): void {
    const text = filledCells(cells).join(' ');
    this.output.note(`Line ${line} has no time and was left out: ${quote(text)}.`);
  }

  private refuseStrays(): void {
    const { times, layout, columns } = this.block;
    const example = times.columns.text(layout.sample[0].cells);
    for (const { line, cells } of this.strays) {
      const text = times.columns.text(cells).trim();
      const cause =
        text === '' ? 'the time is empty' : `${quote(text)} is not a time like ${quote(example)}`;
      this.rows.refused++;
      this.output.refuse(
        line,
        `${placeOf(line, columns.names[times.columns.positions[0]])}: ${cause}`,
      );
    }
    this.strays = [];
  }
}

/** Reads rows with a header and a time, in wide or long layout. */
export async function readTable(
  source: RowSource,
  dialect: Dialect,
  given: ImportOptions,
  output: Output,
): Promise<void> {
  const options = { ...given, timezone: dialect.timezone ?? given.timezone };
  const layout = findLayout(source, options, dialect.header);
  for (const row of source.head) {
    if (row.line < layout.header.line && isComment(row)) dialect.onComment?.(row.cells.join(' '));
  }
  const names = columnNames(layout.header);
  options.columns = rejoined(options.columns, names);
  options.skipColumns = rejoined(options.skipColumns, names);
  const time = findTimeColumns(names, layout, options);
  const order = options.dateOrder ?? (await findDateOrder(source, layout, time));
  const { separator } = source;
  const reader = new TableReader(
    layout,
    order,
    statedOrder(layout, time),
    { separator, dialect, options },
    output,
  );
  // A misspelt name is refused now; one that may belong to a later header, at the end.
  const cells = new Set(source.head.flatMap((row) => filledCells(row.cells)));
  reader.checkNames((name) => !cells.has(name.replace(/ \(\d+\)$/, '')));
  for await (const rows of source.read()) {
    reader.read(rows);
    await output.storeIfFull();
  }
  reader.finish();
}
