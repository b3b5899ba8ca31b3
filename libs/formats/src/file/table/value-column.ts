import { InputError, quote } from '#domain';
import {
  commonMark,
  isNumber,
  markOf,
  parseNumber,
  type DecimalMark,
  type MissingMarks,
} from '../numbers.js';
import { clean } from '../rows.js';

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
 * A column that may hold readings. It is one of numbers or of text from its first filled cell,
 * however late that comes, and a mixture is refused rather than half read.
 */
export class ValueColumn {
  numbers = 0;
  missing = 0;
  /** The first cell that held text. */
  text?: { line: number; cell: string };
  /** A note on what had to be assumed, such as the decimal mark in 1.234. */
  doubt?: string;
  /** Free text or flags, among which a number is no reading. */
  private readonly isRemarks: boolean;
  private mark?: DecimalMark;

  constructor(
    readonly name: string,
    sample: string[],
    private readonly hints: DecimalHints,
    private readonly marks: MissingMarks,
  ) {
    this.mark = hints.given ?? commonMark(sample);
    const filled = sample.filter((text) => !marks.hasText(text));
    const words = filled.filter((text) => /^\p{L}/u.test(text));
    const largelyWords = 2 * words.length >= Math.max(filled.length, 1);
    this.isRemarks = largelyWords && (REMARK_NAME.test(name) || new Set(words).size >= 5);
  }

  /** The cell's reading, or NaN when it has none. */
  read(cell: string, line: number): number {
    if (this.mark !== undefined && this.text === undefined && !this.isRemarks) {
      const value = parseNumber(cell, this.mark);
      if (!Number.isNaN(value)) return this.count(value);
    }
    const text = clean(cell);
    if (this.marks.hasText(text)) {
      this.missing++;
      return NaN;
    }
    if (text === this.text?.cell) return NaN;
    if (this.isRemarks || !isNumber(text)) {
      if (this.numbers > 0) throw this.stray(text, '');
      if (this.isRemarks && this.doubt === undefined && isNumber(text)) {
        this.doubt = `Column ${quote(this.name)} starts with words, so its numbers were left out too, first on line ${line}; if the words mean "no reading", give them as --missing.`;
      }
      this.text ??= { line, cell: text };
      return NaN;
    }
    const value = this.parse(text);
    if (this.text && !this.marks.hasValue(value)) {
      throw this.stray(this.text.cell, ` on line ${this.text.line}`);
    }
    return this.count(value);
  }

  private count(value: number): number {
    if (this.marks.hasValue(value)) {
      this.missing++;
      return NaN;
    }
    this.numbers++;
    return value;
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

  private stray(text: string, where: string): InputError {
    return new InputError(
      `${quote(text)}${where} is not a number, but the column holds numbers. If it means ` +
        `"no reading", give --missing ${quote(text)}; or leave the column out with --skip-columns`,
    );
  }
}
