import { InputError, quote, type ImportOptions } from '#domain';
import { MissingMarks, isNumber } from '../numbers.js';
import type { Output } from '../output.js';
import { checkColumnsExist, located } from '../refusals.js';
import { clean, filledCells, rowsOf, type Row } from '../rows.js';
import type { FileText } from '../text.js';
import { Block } from './block.js';
import { assignColumns, columnNames } from './columns.js';
import { findLayout, isComment, type Layout } from './layout.js';
import { Sources } from './sources.js';
import { findTimeColumns, timeText } from './time-columns.js';
import { Times, findDateOrder } from './times.js';

/** How many title rows may stand above a header in the middle of a file. */
const MAX_TITLE_ROWS = 30;
const SAMPLE_CELLS = 20_000;
const SUMMARY =
  /^(grand )?(totals?|sum|summe|gesamt|mean|average|avg|min(imum)?|max(imum)?|count):?$/i;

/** Sorts a table's rows into data, further headers, and rows that can safely be passed over. */
class TableReader {
  private block: Block;
  private readonly sources: Sources;
  private readonly marks: MissingMarks;
  private readonly names = new Set<string>();
  /** Rows without a time. They are titles if a header follows, and refuse the file otherwise. */
  private strays: Row[] = [];
  private belowHeader = false;

  constructor(
    private readonly layout: Layout,
    private readonly times: Times,
    private readonly options: ImportOptions,
    private readonly output: Output,
  ) {
    this.sources = new Sources(times);
    this.marks = new MissingMarks(options.missing);
    this.block = this.newBlock(layout.header, layout.sample);
    for (const row of layout.subheadings) if (!isComment(row)) this.passOver(row);
  }

  read(rows: Row[]): void {
    const lastHeading = (this.layout.subheadings.at(-1) ?? this.layout.header).line;
    for (const row of rows) {
      if (row.line <= lastHeading) continue;
      if (this.block.read(row)) {
        if (this.strays.length > 0) throw this.noTime(this.strays[0]);
        this.belowHeader = false;
      } else this.readOther(row);
    }
  }

  finish(): void {
    if (this.strays.length > 0) throw this.noTime(this.strays[0]);
    this.checkNames(this.options.columns, this.options.skipColumns);
    this.block.finish();
    this.sources.finish(this.output);
  }

  checkNames(columns?: string[], skipColumns?: string[]): void {
    checkColumnsExist('--columns', columns, [...this.names]);
    checkColumnsExist('--skip-columns', skipColumns, [...this.names]);
  }

  private readOther(row: Row): void {
    const filled = filledCells(row.cells);
    if (filled.length === 0) return;
    if (this.isHeader(row)) {
      if (this.strays.length > 0) {
        this.output.note(`Lines ${this.strays[0].line} to ${row.line - 1} were read as titles.`);
      }
      this.strays = [];
      this.belowHeader = true;
      if (columnNames(row).join('\0') === this.block.columns.names.join('\0')) return;
      this.block.finish();
      this.block = this.newBlock(row, []);
      return;
    }
    const hasNumber = filled.some(isNumber);
    const time = timeText(row.cells, this.times.columns).trim();
    const isRemark = filled.length === 1 && !/\d/.test(filled[0]);
    const isSummary = filled.some((text) => SUMMARY.test(text)) && !/^\d.*\D\d/.test(time);
    // A spreadsheet error such as #REF! in place of a time starts like a comment.
    if (isComment(row) && !(hasNumber && /^#\S*$/.test(clean(row.cells[0])) && !/\d/.test(time)))
      return;
    if (isRemark || isSummary || (this.belowHeader && !hasNumber)) this.passOver(row);
    else if (/^\d/.test(time) || this.strays.push(row) > MAX_TITLE_ROWS) {
      throw this.noTime(this.strays[0] ?? row);
    }
  }

  /** Joined files and some sondes repeat the header, perhaps with other columns after the time. */
  private isHeader(row: Row): boolean {
    const { cells } = this.layout.header;
    return (
      this.times.columns.positions.every((at) => clean(row.cells[at]) === clean(cells[at])) &&
      row.cells.length > 1 &&
      (clean(cells[this.times.columns.positions[0]]) !== '' || row.cells.join() === cells.join())
    );
  }

  private newBlock(header: Row, sample: Row[]): Block {
    const { times, marks, options } = this;
    const names = columnNames(header);
    for (const name of names) this.names.add(name);
    const rows = sample.slice(0, Math.ceil(SAMPLE_CELLS / names.length));
    const columns = assignColumns(
      names,
      times.columns.positions,
      rows,
      this.layout.separator,
      marks,
      options,
    );
    return new Block(columns, times, this.sources, marks, options, this.output);
  }

  private passOver({ line, cells }: Row): void {
    const text = filledCells(cells).join(' ');
    this.output.note(`Line ${line} has no time and was left out: ${quote(text)}.`);
  }

  private noTime({ line, cells }: Row): unknown {
    const { columns } = this.times;
    const text = timeText(cells, columns).trim();
    const example = timeText(this.layout.sample[0].cells, columns);
    const cause =
      text === '' ? 'the time is empty' : `${quote(text)} is not a time like ${quote(example)}`;
    return located(new InputError(cause), line, this.block.columns.names[columns.positions[0]]);
  }
}

/** Reads delimited text with a header and a time column, in wide or long layout. */
export async function readTable(
  text: FileText,
  options: ImportOptions,
  output: Output,
): Promise<void> {
  const head = await text.head();
  const layout = findLayout(head, options);
  const time = findTimeColumns(columnNames(layout.header), layout, options);
  const order = options.dateOrder ?? (await findDateOrder(text, layout, time));
  const reader = new TableReader(
    layout,
    new Times(time, order, layout, options, output),
    options,
    output,
  );
  // A misspelt name is refused now; one that may belong to a later header, at the end.
  const isAbsent = (name: string) => !head.includes(name.replace(/ \(\d+\)$/, ''));
  reader.checkNames(options.columns?.filter(isAbsent), options.skipColumns?.filter(isAbsent));
  for await (const rows of rowsOf(text.read(), layout.separator)) {
    reader.read(rows);
    await output.storeIfFull();
  }
  reader.finish();
}
