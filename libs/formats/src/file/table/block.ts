import { InputError, quote, type ImportOptions } from '#domain';
import { nameOf } from '../names.js';
import { isNumber, type MissingMarks } from '../numbers.js';
import type { FileSeries, Output } from '../output.js';
import { listOf, located } from '../refusals.js';
import { clean, filledCells, type Row } from '../rows.js';
import type { Columns } from './columns.js';
import { labelOf } from './repeats.js';
import type { Source, Sources } from './sources.js';
import type { Times } from './times.js';

/** Reads the data rows below one header. */
export class Block {
  private readonly keyPositions: number[];
  private readonly byKey = new Map<string, { source: Source; series: FileSeries[] }>();
  private shortRows = 0;
  private firstShortLine = 0;
  private labelCells: string[] = [];
  private label = '';

  constructor(
    readonly columns: Columns,
    private readonly times: Times,
    private readonly sources: Sources,
    private readonly marks: MissingMarks,
    private readonly options: ImportOptions,
    private readonly output: Output,
  ) {
    this.keyPositions = columns.tags.map(({ at }) => at);
    if (columns.series !== undefined) this.keyPositions.push(columns.series);
  }

  /** False when the row has no time, and so is no data row. */
  read(row: Row): boolean {
    const { line, cells } = row;
    const { names, values } = this.columns;
    let at: number | undefined = this.times.columns.positions[0];
    try {
      if (!this.times.parse(cells)) return false;
      const { source, series } = this.sourceOf(cells);
      const t = this.times.toUtc(source.timeline, line);
      at = undefined;
      if (cells.length !== names.length) this.checkWidth(row);

      let stored = false;
      for (let i = 0; i < values.length; i++) {
        at = values[i].at;
        const value = values[i].column.read(cells[at] ?? '', line);
        if (Number.isNaN(value)) continue;
        this.output.add((series[i] ??= this.newSeries(source, values[i])), t, value);
        stored = true;
      }
      at = undefined;
      if (stored) source.repeats.add(t, this.options.keepLast ? '' : this.labelOf(cells), line);
      return true;
    } catch (error) {
      throw located(error, line, at === undefined ? undefined : names[at]);
    }
  }

  /** Reports what was left out or assumed. */
  finish(): void {
    const { names, values, tags, series, unread } = this.columns;
    const note = (what: string, list: string[]) => {
      if (list.length > 0) this.output.note(`${what}: ${listOf(list)}.`);
    };
    const columns = values.map(({ column }) => column);
    const unfilled = columns.filter((column) => column.numbers === 0);
    const namesOf = (list: { name: string }[]) => list.map(({ name }) => name);
    note('Columns of text, left out', namesOf(unfilled.filter((column) => column.text)));
    note('Columns with no readings', namesOf(unfilled.filter((column) => !column.text)));
    note('Columns read as tags', namesOf(tags));
    note('Metrics are named by the column', series === undefined ? [] : [names[series]]);
    if (unread.includes(0) && names[0] === '') {
      this.output.note('The first column has no name and was left out.');
    }
    for (const column of columns) {
      if (!column.text) this.output.missing += column.missing;
      if (column.doubt) this.output.note(column.doubt);
    }
    if (this.shortRows > 0) {
      this.output.note(
        `Rows with fewer cells than the header, read as if the last were empty: ${this.shortRows}, first on line ${this.firstShortLine}.`,
      );
    }
  }

  private checkWidth({ line, cells }: Row): void {
    const width = this.columns.names.length;
    if (cells.length < width) {
      this.shortRows++;
      this.firstShortLine ||= line;
    }
    const [extra] = filledCells(cells.slice(width));
    if (extra === undefined) return;
    throw new InputError(
      `${quote(extra)} lies beyond the header's ${width} columns; name its column, or quote ` +
        'cells that hold the separator, such as numbers with decimal commas',
    );
  }

  private sourceOf(cells: string[]) {
    let key = '';
    for (const at of this.keyPositions) key += `${cells[at]}\0`;
    let entry = this.byKey.get(key);
    if (!entry) {
      const { tags, series } = this.columns;
      const pairs = tags.map(({ name, at }) => [name, nameOf(cells[at])] as const);
      const source = this.sources.get(
        series === undefined ? undefined : nameOf(cells[series]),
        Object.fromEntries(pairs.filter(([, value]) => value !== '')),
      );
      entry = { source, series: [] };
      this.byKey.set(structuredClone(key), entry);
    }
    return entry;
  }

  private newSeries({ name, tags }: Source, { isMain, column }: Columns['values'][number]) {
    if (name === undefined) return this.output.series(column.name, tags);
    if (name === '') throw new InputError('the row has a reading but no series name');
    return this.output.series(isMain ? name : `${name}_${column.name}`, tags);
  }

  /** The row's text outside its tags. It seldom changes, so the last one is kept. */
  private labelOf(cells: string[]): string {
    const { names, values, ids, unread } = this.columns;
    const last = this.labelCells;
    const isText = (cell = '') => !isNumber(clean(cell)) && !this.marks.hasText(clean(cell));
    let same = last.length > 0;
    for (const { at, column } of values) same &&= !column.text || cells[at] === last[at];
    for (const at of ids) same &&= cells[at] === last[at];
    for (const at of unread) {
      same &&= cells[at] === last[at] || (!isText(cells[at]) && !isText(last[at]));
    }
    if (same) return this.label;

    const texts = values.filter(({ column }) => column.text).map(({ at }) => at);
    const positions = [...ids, ...texts, ...unread.filter((at) => isText(cells[at]))];
    this.labelCells = cells;
    return (this.label = labelOf(
      positions
        .map((at): [string, string] => [names[at], nameOf(cells[at])])
        .filter(([, cell]) => !this.marks.hasText(cell)),
    ));
  }
}
