import { type Tags, quote, tagsSchema } from '#domain';
import { Refusal } from '../../parsed.js';
import { nameOf } from '../names.js';
import type { FileSeries, Output } from '../output.js';
import { listOf, located, placeOf } from '../refusals.js';
import { clean, filledCells, type Row } from '../rows.js';
import { detached } from '../text.js';
import {
  type Columns,
  type TableSettings,
  type Value,
  VALUE_NAME,
  assignColumns,
} from './columns.js';
import { Labels, twoSources } from './labels.js';
import type { Layout } from './layout.js';
import type { Source, Sources } from './sources.js';
import type { Times } from './times.js';

function parseTags(text: string): Tags {
  try {
    return tagsSchema.parse(JSON.parse(text));
  } catch {
    throw new Refusal(`${quote(text)} is not a JSON object of tags`);
  }
}

/** A source, with its series for each column of values. */
interface Entry {
  source: Source;
  series: FileSeries[];
  /** The cells that name it. */
  keys: string[];
  /** The one that followed last time. Rows repeat their order, so it is tried first. */
  next?: Entry;
}

/** Reads the data rows below one header. */
export class Block {
  readonly columns: Columns;
  private readonly labels: Labels;
  private readonly keyPositions: number[];
  private readonly byKey = new Map<string, Entry>();
  private last?: Entry;
  private readonly row: Float64Array;
  /** The fewest cells in a whole row, which may end in a spare separator. */
  private readonly usualWidth: number;
  private shortRows = 0;
  private firstShortLine = 0;

  constructor(
    readonly layout: Layout,
    readonly times: Times,
    private readonly sources: Sources,
    private readonly settings: TableSettings,
    private readonly output: Output,
  ) {
    const columns = (this.columns = assignColumns(layout, times.columns.positions, settings));
    this.labels = new Labels(columns);
    this.keyPositions = [
      ...columns.tags.map(({ at }) => at),
      columns.series,
      columns.allTags,
    ].filter((at) => at !== undefined);
    this.row = new Float64Array(columns.values.length);
    const widths = layout.sample.map(({ cells }) => cells.length);
    this.usualWidth = Math.min(...widths.filter((width) => width >= columns.names.length));
  }

  /** A row with no time is no data row, and is left to the caller. */
  read(row: Row): 'read' | 'refused' | 'no time' {
    const { line, cells } = row;
    const { names, values } = this.columns;
    let at: number | undefined = this.times.columns.positions[0];
    try {
      if (!this.times.parse(cells)) return 'no time';
      at = undefined;
      if (cells.length !== names.length) this.checkWidth(row);
      const entry = this.entryOf(cells);
      at = this.times.columns.positions[0];
      const t = this.times.toUtc(entry.source.timeline, line);
      for (let i = 0; i < values.length; i++) {
        at = values[i].at;
        this.row[i] = values[i].column.read(cells[at] ?? '', line);
      }
      at = undefined;
      this.store(row, entry, t);
      return 'read';
    } catch (error) {
      const column = at === undefined ? undefined : names[at];
      if (!(error instanceof Refusal)) throw located(error, line, column);
      this.output.refuse(line, `${placeOf(line, column)}: ${error.cause}`);
      return 'refused';
    }
  }

  /** Reports what was left out or assumed. */
  finish(): void {
    const { output } = this;
    const { names, values, tags, series, allTags } = this.columns;
    const roles: Parameters<typeof output.columns.set>[1][] = names.map(() => 'left out');
    for (const at of this.times.columns.positions) roles[at] = 'time';
    for (const at of this.keyPositions) roles[at] = at === series ? 'metric' : 'tag';
    for (const { at, column, unitAt, flagsAt } of values) {
      if (column.doubt) output.note(column.doubt);
      if (column.isText) continue;
      output.missing.absorb(column.missing);
      output.refused.absorb(column.words);
      roles[at] = 'readings';
      if (unitAt !== undefined) roles[unitAt] = 'unit';
      if (flagsAt !== undefined) roles[flagsAt] = 'flags';
    }
    names.forEach((name, at) => output.columns.set(name, roles[at]));

    const note = (what: string, list: { name: string }[]) => {
      if (list.length > 0) output.note(`${what}: ${listOf(list.map(({ name }) => name))}.`);
    };
    const unfilled = values.map(({ column }) => column).filter(({ numbers }) => numbers === 0);
    note(
      'Columns of text, left out',
      unfilled.filter(({ isText }) => isText),
    );
    note(
      'Columns with no readings',
      unfilled.filter(({ isText }) => !isText),
    );
    if (
      series === undefined &&
      values.some(({ isMain, column }) => isMain && VALUE_NAME.test(column.name)) &&
      unfilled.some(({ isText }) => isText)
    ) {
      output.note(
        'If a column of text tells sensors apart, give it as --series-column or --tag-columns.',
      );
    }
    note('Columns read as tags', tags);
    if (series !== undefined && allTags === undefined)
      note('Metrics are named by the column', [{ name: names[series] }]);
    if (this.shortRows > 0) {
      output.note(
        `Rows with fewer cells than the header, read as if the last were empty: ${this.shortRows}, first on line ${this.firstShortLine}.`,
      );
    }
  }

  private store({ line, cells }: Row, { source, series }: Entry, t: number): void {
    const { output, columns } = this;
    const label = this.settings.options.keepLast ? '' : this.labels.of(cells);
    for (let i = 0; i < columns.values.length; i++) {
      const { unitAt, flagsAt } = columns.values[i];
      const value = this.row[i];
      const flag = flagsAt === undefined ? undefined : this.flagOf(cells[flagsAt]);
      if (Number.isNaN(value) && !flag) continue;
      const one = (series[i] ??= this.newSeries(source, columns.values[i]));
      if (flag !== undefined) output.flag(one, t, flag);
      if (Number.isNaN(value)) continue;
      if (unitAt !== undefined) output.setUnit(one, this.textOf(cells[unitAt]));

      const earlier = output.add(one, t, value, label);
      if (earlier === label) output.duplicated.add(line);
      else if (earlier !== undefined) {
        throw twoSources('an earlier row has the same time but differs', earlier, label);
      } else if (one.seen.isUnsure && one.seen.twoLabels) {
        const trouble =
          'the rows are out of time order, and too many to check for ones that share a time but differ';
        throw twoSources(trouble, ...one.seen.twoLabels);
      }
    }
  }

  private checkWidth({ line, cells }: Row): void {
    const width = this.columns.names.length;
    if (cells.length < width) {
      // Between spaces, nothing shows which cell is the empty one.
      if (this.settings.separator === ' ')
        throw new Refusal(`the row has ${cells.length} cells, but the header has ${width}`);
      this.shortRows++;
      this.firstShortLine ||= line;
    }
    // 1,033.5 without quotes moves later cells along, unseen if the last of them are empty.
    const split =
      this.settings.separator === ',' &&
      cells.length > this.usualWidth &&
      /(?<=,)-?[1-9]\d{0,2},\d{3}(\.\d+)?(?=,)/.exec(cells.join());
    const [extra] = filledCells(cells.slice(width));
    if (extra === undefined && split) {
      throw new Refusal(
        `the row has a cell too many, so ${quote(split[0])} may be one number; if so, put it in quotes`,
      );
    }
    if (extra === undefined) return;
    throw new Refusal(
      `${quote(extra)} lies beyond the header's ${width} columns; name its column, or quote ` +
        'cells that hold the separator, such as numbers with decimal commas',
    );
  }

  /** An export's names are exact. */
  private textOf(cell = ''): string {
    if (cell === '' || this.columns.allTags === undefined) return cell && nameOf(cell);
    return this.settings.dialect.isGuarded ? cell.replace(/^'(?=[=+\-@\t\r\n'])/, '') : cell;
  }

  private flagOf(cell = ''): string {
    const text = this.columns.allTags === undefined ? clean(cell) : this.textOf(cell);
    return /^(null|nan?|none)$/i.test(text) ? '' : text;
  }

  private entryOf(cells: string[]): Entry {
    const { last, keyPositions } = this;
    const expected = last?.next;
    let isExpected = expected !== undefined;
    for (let i = 0; isExpected && i < keyPositions.length; i++) {
      isExpected = cells[keyPositions[i]] === expected!.keys[i];
    }
    if (isExpected) return (this.last = expected!);

    let key = '';
    for (const at of keyPositions) key += `${cells[at]}\0`;
    let entry = this.byKey.get(key);
    if (!entry) this.byKey.set(detached(key), (entry = this.newEntry(cells)));
    if (last) last.next = entry;
    return (this.last = entry);
  }

  private newEntry(cells: string[]): Entry {
    const { tags, series, allTags } = this.columns;
    const name = series === undefined ? undefined : this.textOf(cells[series]);
    if (name === '') throw new Refusal('the row has no series name');
    const pairs = tags.map(({ name, at }) => [name, nameOf(cells[at])] as const);
    const own = Object.fromEntries(pairs.filter(([, value]) => value !== ''));
    const packed = allTags === undefined ? {} : parseTags(cells[allTags] ?? '');
    return {
      source: this.sources.get(name, { ...packed, ...own }, this.times),
      series: [],
      keys: detached(this.keyPositions.map((at) => cells[at])),
      next: undefined,
    };
  }

  private newSeries({ name, tags }: Source, { isMain, column, unit }: Value): FileSeries {
    const metric = name === undefined ? column.name : isMain ? name : `${name}_${column.name}`;
    const series = this.output.series(metric, tags);
    this.output.setUnit(series, unit);
    return series;
  }
}
