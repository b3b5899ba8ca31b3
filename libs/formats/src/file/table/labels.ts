// Rows that share a time but differ in a text column may come from two stations, so they are
// refused instead of overwriting each other. A row's label is its text outside its tags.
import { InputError, quote } from '#domain';
import { nameOf } from '../names.js';
import { isNumber } from '../numbers.js';
import { clean } from '../rows.js';
import type { Columns } from './columns.js';

export class Labels {
  private cells: string[] = [];
  private label = '';

  constructor(private readonly columns: Columns) {}

  /** One text that is equal for equal rows. It seldom changes, so the last one is kept. */
  of(cells: string[]): string {
    const { names, values, ids, unread, marks } = this.columns;
    const last = this.cells;
    let same = last.length > 0;
    for (const { at, column } of values) same &&= !column.isText || cells[at] === last[at];
    for (const at of ids) same &&= cells[at] === last[at];
    for (const at of unread) {
      same &&= cells[at] === last[at] || (!this.isText(cells[at]) && !this.isText(last[at]));
    }
    if (same) return this.label;

    const texts = values.filter(({ column }) => column.isText).map(({ at }) => at);
    const pairs = [...ids, ...texts, ...unread.filter((at) => this.isText(cells[at]))]
      .map((at) => [names[at], nameOf(cells[at])])
      .filter(([, cell]) => !marks.hasText(cell));
    this.cells = cells;
    return (this.label = pairs.length === 0 ? '' : JSON.stringify(pairs));
  }

  private isText(cell = ''): boolean {
    return !isNumber(clean(cell)) && !this.columns.marks.hasText(clean(cell));
  }
}

/** `trouble` ends in words that "in column X" can follow. */
export function twoSources(trouble: string, a: string, b: string): InputError {
  const [one, other] = [a, b].map((text) => new Map<string, string>(JSON.parse(text || '[]')));
  const name =
    [...one.keys(), ...other.keys()].find((key) => one.get(key) !== other.get(key)) ?? '';
  const cells = [one, other].map((cells) => quote(cells.get(name) ?? '')).join(' and ');
  return new InputError(
    `${trouble} in column ${quote(name)} (${cells}). If it tells sources apart, give --tag-columns ` +
      `${quote(name)}; if it names the metric, --series-column ${quote(name)}; if a later row ` +
      'should replace an earlier one, --keep-last',
  );
}
