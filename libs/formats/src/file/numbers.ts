export type DecimalMark = 'point' | 'comma';

const POWERS_OF_TEN = Array.from({ length: 16 }, (_, i) => Number(`1e${i}`));
const SPELLINGS = {
  point: /^[+-]?(?:\d+(?:\.\d*)?|[1-9]\d{0,2}(?:[, '’]\d{3})+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  comma: /^[+-]?(?:\d+(?:,\d*)?|[1-9]\d{0,2}(?:[. '’]\d{3})+(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};

function parseAnySpelling(cell: string, mark: DecimalMark): number {
  // Folds full-width digits and narrow spaces. Spreadsheets may write -1.5 as (1.5) or 1.5-.
  const text = cell
    .replace(/[\u00a0\u2009\u202f\uff0b-\uff19]/g, (char) => char.normalize('NFKC'))
    .replaceAll('\u2212', '-')
    .replace(/^\((\d.*)\)$|^(\d.*)-$/, '-$1$2');
  if (!SPELLINGS[mark].test(text)) return NaN;
  const plain = mark === 'point' ? text : text.replaceAll('.', '').replace(',', '.');
  const value = Number(plain.replace(/[, '’]/g, ''));
  return Number.isFinite(value) ? value : NaN;
}

/** A finite number, or NaN. Unlike `Number`, this takes neither '' nor '0x10' nor 'Infinity'. */
export function parseNumber(text: string, mark: DecimalMark): number {
  const markCode = mark === 'point' ? 46 : 44;
  const start = text.charCodeAt(0) === 45 ? 1 : 0;
  let whole = 0;
  let markAt = -1;
  for (let i = start; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= 48 && code <= 57) whole = whole * 10 + (code - 48);
    else if (code === markCode && markAt < 0) markAt = i;
    else return parseAnySpelling(text, mark);
  }
  const digits = text.length - start - (markAt < 0 ? 0 : 1);
  if (digits <= 0) return NaN;
  if (digits > 15) {
    const value = Number(mark === 'point' ? text : text.replace(',', '.'));
    return Number.isFinite(value) ? value : NaN;
  }
  // Both operands are exact, so the one division rounds as a full parser would (Clinger, 1990).
  const size = markAt < 0 ? whole : whole / POWERS_OF_TEN[text.length - 1 - markAt];
  return start === 1 ? -size : size;
}

/** The decimal that a 32-bit float was stored from: 0.1, not 0.10000000149011612. */
export function shortestFloat(float: number): number {
  for (const scale of POWERS_OF_TEN) {
    const decimal = Math.round(float * scale) / scale;
    if (Math.fround(decimal) === float) return decimal;
  }
  return float;
}

export function isNumber(text: string): boolean {
  return !Number.isNaN(parseNumber(text, 'point')) || !Number.isNaN(parseNumber(text, 'comma'));
}

/** The one decimal mark with which the text is a number, as for 1,5 but not for 15 or 1,500. */
export function markOf(text: string): DecimalMark | undefined {
  const point = !Number.isNaN(parseNumber(text, 'point'));
  const comma = !Number.isNaN(parseNumber(text, 'comma'));
  return point === comma ? undefined : point ? 'point' : 'comma';
}

export function commonMark(texts: string[]): DecimalMark | undefined {
  const marks = texts.map(markOf).filter((mark) => mark !== undefined);
  const commas = marks.filter((mark) => mark === 'comma').length;
  return 2 * commas === marks.length ? marks[0] : 2 * commas > marks.length ? 'comma' : 'point';
}

// prettier-ignore
export const MISSING_MARKS = [
  'nan', 'null', 'none', 'undefined', 'na', 'n/a', '#n/a', '\\n', 'mm', '?', '-', '--', '---', '#-1', '-9999',
];

/** What stands for "no reading". Letter case is ignored, and `-9999` also covers `-9999.0`. */
export class MissingMarks {
  private readonly texts: Set<string>;
  private readonly values: number[];

  constructor(given: string[]) {
    const marks = given.map((mark) => mark.trim().toLowerCase());
    this.texts = new Set(marks);
    this.values = marks.map((mark) => parseNumber(mark, 'point')).filter(Number.isFinite);
  }

  hasText(text: string): boolean {
    return text === '' || this.texts.has(text.toLowerCase());
  }

  hasValue(value: number): boolean {
    for (let i = 0; i < this.values.length; i++) if (this.values[i] === value) return true;
    return false;
  }
}
