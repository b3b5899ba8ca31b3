import { InputError, quote } from '#domain';
import {
  commonMark,
  isNumber,
  markOf,
  parseNumber,
  type DecimalMark,
  type MissingMarks,
} from '../numbers.js';
import { placeOf } from '../refusals.js';
import { clean } from '../rows.js';
import { Tally } from '../tally.js';
import { unitInCells } from './units.js';

/** What a table says about decimal marks before a column's own cells do. */
export interface DecimalHints {
  /** From --decimal, which no cell overrules. */
  given?: DecimalMark;
  /** From the first rows of all columns. */
  shown?: DecimalMark;
  separator: string;
}

const REMARK_NAME = /comment|remark|(?<![a-z])(notes?|label|flags?|qual\w*|status|code|cd)$/i;

/**
 * A column that may hold readings. Only at its end is it known whether its words were text of no
 * interest, or cells refused among numbers.
 */
export class ValueColumn {
  numbers = 0;
  readonly missing = new Tally();
  readonly words = new Tally();
  /** The unit that its numbers are written with. */
  readonly suffix?: string;
  /** A note on what had to be assumed, such as the decimal mark in 1.234. */
  doubt?: string;
  /** Free text or flags, among which a number is no reading. */
  private readonly isRemarks: boolean;
  private mark?: DecimalMark;
  private lastWord?: string;

  constructor(
    readonly name: string,
    sample: string[],
    private readonly hints: DecimalHints,
    private readonly marks: MissingMarks,
  ) {
    const filled = sample.filter((text) => !marks.hasText(text));
    this.suffix = unitInCells(filled);
    this.mark = hints.given ?? commonMark(filled.map((text) => this.withoutSuffix(text)));
    const words = filled.filter(
      (text) => /\p{L}/u.test(text) && !isNumber(this.withoutSuffix(text)),
    );
    const largelyWords = 2 * words.length >= Math.max(filled.length, 1);
    const isVaried = new Set(words.filter((text) => /^\p{L}/u.test(text))).size >= 5;
    this.isRemarks = largelyWords && (REMARK_NAME.test(name) || isVaried);
  }

  /** Whether it has held only words so far. */
  get isText(): boolean {
    return this.numbers === 0 && this.words.count > 0;
  }

  /** The cell's reading, or NaN when it has none. */
  read(cell: string, line: number): number {
    if (this.mark !== undefined && !this.isRemarks) {
      const value = parseNumber(cell, this.mark);
      if (!Number.isNaN(value)) return this.count(value, line);
    }
    if (cell === this.lastWord) return this.countWord(cell, line);
    const text = this.withoutSuffix(clean(cell));
    if (this.marks.hasText(text)) {
      this.missing.add(line);
      return NaN;
    }
    if (!isNumber(text)) return this.countWord(cell, line);
    if (!this.isRemarks) return this.count(this.parse(text), line);
    this.doubt ??= `Column ${quote(this.name)} starts with words, so its numbers were left out too, first on line ${line}; if the words mean "no reading", give them as --missing.`;
    return this.countWord(cell, line);
  }

  private withoutSuffix(text: string): string {
    return this.suffix && text.endsWith(this.suffix)
      ? text.slice(0, -this.suffix.length).trimEnd()
      : text;
  }

  private count(value: number, line: number): number {
    if (this.marks.hasValue(value)) {
      this.missing.add(line);
      return NaN;
    }
    this.numbers++;
    return value;
  }

  private countWord(cell: string, line: number): number {
    this.lastWord = cell;
    const cause = this.words.isFull
      ? undefined
      : `${placeOf(line, this.name)}: ${quote(clean(cell))} is not a number; if it means "no reading", give it as --missing`;
    this.words.add(line, cause);
    return NaN;
  }

  private parse(text: string): number {
    if (this.mark === undefined) {
      const point = parseNumber(text, 'point');
      if (point === parseNumber(text, 'comma')) return point;
      this.mark = markOf(text) ?? this.hints.shown;
      // Where the comma marks decimals, cells are separated by semicolons instead.
      const { separator } = this.hints;
      if (separator === ',' && text.includes('.')) this.mark ??= 'point';
      if (this.mark === undefined && (text.includes('.') || separator === ';')) {
        this.mark = text.includes('.') ? 'point' : 'comma';
        this.doubt = `${quote(text)} in column ${quote(this.name)} was read with a decimal ${this.mark}; if that marks thousands, give --decimal.`;
      }
    }
    const value = this.mark === undefined ? NaN : parseNumber(text, this.mark);
    if (!Number.isNaN(value)) return value;
    throw new InputError(
      this.mark === undefined
        ? `the comma in ${quote(text)} may mark decimals or thousands; give --decimal comma or point`
        : `${quote(text)} is not a number with a decimal ${this.mark}, which the column is read ` +
            'with; correct it, or give --decimal',
    );
  }
}
