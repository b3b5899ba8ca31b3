// https://waikato.github.io/weka-wiki/formats_and_processing/arff_stable/
// Departures: a nominal value may differ in letter case where that is unambiguous, instance weights
// are dropped, and relational attributes are refused.
import { FAULT_LIMITS, InputError, quote } from '#domain';
import { located } from '../file/refusals.js';
import { DECIMAL } from '../parsed.js';
import type { Attribute, DataTable, Datum } from './table.js';
import { type Token, isMark, tokensOf } from './tokens.js';

export function isArff(head: string): boolean {
  return /^\s*@relation\s/i.test(head.split('\n').find((line) => /^\s*[^%\s]/.test(line)) ?? '');
}

function attributeOf([name, kind, ...rest]: Token[]): Attribute {
  if (!kind) throw new InputError(`attribute ${quote(name?.text ?? '')} has no type`);
  if (isMark(kind, '{')) {
    if (!isMark(rest.pop(), '}')) throw new InputError('the list of values has no closing }');
    return { name: name.text, type: 'nominal', values: rest.map(({ text }) => text) };
  }
  const type = kind.text.toLowerCase();
  if (['numeric', 'real', 'integer'].includes(type)) return { name: name.text, type: 'numeric' };
  if (type === 'string') return { name: name.text, type };
  if (type === 'date') return { name: name.text, type, pattern: rest.at(0)?.text };
  throw new InputError(
    `attribute ${quote(name.text)} has the type ${quote(kind.text)}, which is none of numeric, real, integer, string, date or {a,b}`,
  );
}

/** Turns one attribute's tokens into its data. */
function converter(attribute: Attribute): (text: string) => Datum {
  const refuse = (text: string, what: string): never => {
    throw new InputError(`${quote(text)} is not ${what} attribute ${quote(attribute.name)}`);
  };
  if (attribute.type === 'numeric') {
    return (text) => {
      if (text === 'NaN') return null;
      const isNumber = DECIMAL.test(text) && Number.isFinite(Number(text));
      return isNumber ? Number(text) : refuse(text, 'a number, as it must be for');
    };
  }
  if (attribute.type !== 'nominal') return (text) => text;
  const exact = new Set(attribute.values);
  const folded = new Map<string, string | undefined>();
  for (const value of exact) {
    folded.set(value.toLowerCase(), folded.has(value.toLowerCase()) ? undefined : value);
  }
  return (text) =>
    exact.has(text) ? text : (folded.get(text.toLowerCase()) ?? refuse(text, 'a value of'));
}

/** Reads a file line by line. */
export class ArffReader {
  relation = '';
  readonly attributes: Attribute[] = [];
  private sparseCells = 0;
  /** Set once the header has ended. */
  private converters?: ((text: string) => Datum)[];

  /** The line's data, or undefined for a line of the header, a comment or a blank. */
  read(text: string, line: number): Datum[] | undefined {
    try {
      const tokens = tokensOf(text);
      if (tokens.length === 0) return undefined;
      const { converters } = this;
      if (!converters) {
        this.declare(tokens);
        return undefined;
      }
      return this.cellsOf(tokens).map((token, at) =>
        isMark(token, '?') ? null : converters[at](token.text),
      );
    } catch (error) {
      throw located(error, line);
    }
  }

  finish(): void {
    if (!this.converters) throw new InputError('the file has no @data line');
  }

  private declare([keyword, ...rest]: Token[]): void {
    const word = keyword.text.toLowerCase();
    if (word === '@relation') this.relation = rest.map(({ text }) => text).join(' ');
    else if (word === '@attribute') this.attributes.push(attributeOf(rest));
    else if (word === '@data') this.converters = this.attributes.map(converter);
    else
      throw new InputError(`expected @relation, @attribute or @data, not ${quote(keyword.text)}`);
  }

  private cellsOf(tokens: Token[]): Token[] {
    const hasWeight = tokens.length > 3 && isMark(tokens.at(-3), '{') && isMark(tokens.at(-1), '}');
    const cells = hasWeight ? tokens.slice(0, -3) : tokens;
    if (isMark(cells[0], '{')) return this.expand(cells);
    const { length } = this.attributes;
    if (cells.length === length) return cells;
    throw new InputError(`the row has ${cells.length} values, but there are ${length} attributes`);
  }

  /** A sparse row, `{1 X, 3 Y}`, leaves out zeros and first nominal values. */
  private expand(tokens: Token[]): Token[] {
    if (!isMark(tokens.at(-1), '}') || tokens.length % 2 === 1) {
      throw new InputError('a sparse row must read {index value, index value}');
    }
    // A small file could otherwise stand for a vast table.
    if ((this.sparseCells += this.attributes.length) > FAULT_LIMITS.tableCells) {
      throw new InputError(
        `sparse rows may stand for at most ${FAULT_LIMITS.tableCells} values`,
        'too-large',
      );
    }
    const cells = this.attributes.map((attribute): Token => {
      if (attribute.type === 'nominal') return { text: attribute.values[0], quoted: true };
      return { text: attribute.type === 'numeric' ? '0' : '?', quoted: false };
    });
    for (let i = 1; i < tokens.length - 1; i += 2) {
      const { text } = tokens[i];
      if (!/^\d+$/.test(text) || Number(text) >= cells.length) {
        throw new InputError(`${quote(text)} is not the index of an attribute`);
      }
      cells[Number(text)] = tokens[i + 1];
    }
    return cells;
  }
}

export function parseArff(text: string): DataTable {
  const reader = new ArffReader();
  const rows = text
    .split(/\r\n?|\n/)
    .map((line, i) => reader.read(line, i + 1))
    .filter((row) => row !== undefined);
  reader.finish();
  return { relation: reader.relation, attributes: reader.attributes, rows };
}
