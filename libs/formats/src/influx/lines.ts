// https://docs.influxdata.com/influxdb/v1/write_protocols/line_protocol_reference/
// Departures: times are floored to milliseconds, booleans become 1 and 0, and string fields are left out.
import { InputError, LIMITS, MAX_TIME, MIN_TIME, quote } from '#domain';
import { DECIMAL, ParsedWrite, Refusal, causeOf } from '../parsed.js';
import { isRepeatedAt } from '../spellings.js';
import { TextCursor, isBlank, isDigit } from '../text-cursor.js';
import { type FieldKey, KeyStore, type LineKey } from './keys.js';

const [LF, CR, SPACE, QUOTE, HASH, COMMA, MINUS, ZERO, EQUALS, BACKSLASH, INTEGER] =
  Buffer.from('\n\r "#,-0=\\i');

/** For each precision, the digits below a millisecond and the milliseconds in a unit. */
const PRECISIONS = new Map<string, [finerDigits: number, unitMs: number]>([
  ['n', [6, 1]],
  ['ns', [6, 1]],
  ['u', [3, 1]],
  ['us', [3, 1]],
  ['ms', [0, 1]],
  ['s', [0, 1000]],
  ['m', [0, 60_000]],
  ['h', [0, 3_600_000]],
]);

export interface LineOptions {
  precision?: string;
  /** Becomes the tag `db`. */
  db?: string;
  /** The time of lines that give none. */
  nowMs: number;
}

const endsValue = (byte: number) => byte === SPACE || byte === COMMA || byte === LF || byte === CR;

/** The spellings that the fast path leaves. */
function parseValue(text: string): number {
  if (DECIMAL.test(text)) return Number(text);
  if (/^(-?\d+i|\d+u)$/.test(text)) return Number(text.slice(0, -1));
  if (/^(t|T|true|True|TRUE)$/.test(text)) return 1;
  return /^(f|F|false|False|FALSE)$/.test(text) ? 0 : NaN;
}

/** Keep one for many requests: it remembers the series it has seen. */
export class LineParser extends TextCursor {
  private readonly keys = new KeyStore();
  private line = 0;
  /** The latest timestamp, and where its text is, newline included. Lines often share one. */
  private readonly time = { t: NaN, offset: 0, length: 0 };
  /** The current line's values, held until its timestamp proves good. NaN stands for a string. */
  private readonly values = [NaN];

  /** Good lines are kept whatever the others hold. */
  parse(bytes: Buffer, { precision = 'ns', db, nowMs }: LineOptions): ParsedWrite {
    const [finerDigits, unitMs] = PRECISIONS.get(precision) ?? [];
    if (finerDigits === undefined || unitMs === undefined) {
      throw new InputError(
        `precision ${quote(precision)} is none of ${[...PRECISIONS.keys()].join(', ')}`,
      );
    }
    const body = this.begin(bytes);
    this.keys.beginRequest(body);
    this.time.length = 0;

    const parsed = new ParsedWrite(body.length >> 5);
    for (this.line = 1; this.at < body.length; this.line++, this.at++) {
      const { line } = this;
      try {
        const key = this.keys.expected(this.view, this.at, db) ?? this.findLineKey(db);
        if (key === undefined) continue;
        this.at += this.keys.follow(key).length;
        const count = this.readFields(key);
        if (!this.skipSameTime()) this.readTime(finerDigits, unitMs, nowMs);
        this.addReadings(parsed, key, count, line);
      } catch (thrown) {
        parsed.refuse(line, causeOf(thrown));
        this.at = body.indexOf(LF, this.at);
      }
    }
    return parsed;
  }

  private addReadings(parsed: ParsedWrite, key: LineKey, count: number, line: number): void {
    for (let nth = 0; nth < count; nth++) {
      const value = this.values[nth];
      if (Number.isNaN(value)) continue;
      parsed.batch.add(parsed.indexOf(key.fields[nth], line), this.time.t, value);
      key.request = parsed.request;
    }
    // Telegraf gives some of a point's strings a line of their own, after its numbers.
    if (key.request !== parsed.request)
      throw new Refusal('it has only string fields, and readings are numbers');
  }

  /** Where the name at the cursor ends: at an unescaped `stop` or space, or the end of the line. */
  private endOfName(stop: number, orStop: number): number {
    const { body } = this;
    let end = this.at;
    for (let byte = body[end]; byte !== LF; byte = body[++end]) {
      const stops = byte === SPACE || byte === stop || byte === orStop;
      if (stops && body[end - 1] !== BACKSLASH) break;
    }
    if (end - this.at > LIMITS.lineBytes)
      throw new Refusal(`a name is longer than ${LIMITS.lineBytes} bytes`);
    return end;
  }

  /** Undefined for a blank line or a comment, which is passed over. */
  private findLineKey(db: string | undefined): LineKey | undefined {
    const { body } = this;
    this.skipBlanks();
    if (body[this.at] === HASH) this.at = body.indexOf(LF, this.at);
    if (body[this.at] === LF) return undefined;
    const end = this.endOfName(SPACE, SPACE);
    if (body[end] === LF) throw new Refusal('there are no fields');
    return this.keys.lineKey(body, this.view, this.at, end + 1, db);
  }

  /** Fills the key's `fields` and our `values`, and returns how many. */
  private readFields(key: LineKey): number {
    const { body } = this;
    for (let nth = 0; ; nth++, this.at++) {
      let field = nth < key.fields.length ? key.fields[nth] : undefined;
      if (field === undefined || !this.keys.isAt(field, this.view, this.at))
        field = this.findField(key, nth);
      const start = (this.at += field.length);
      const plain = this.readDecimal();
      if (body[this.at] === INTEGER && !this.hadPoint) this.at++;
      this.values[nth] = plain;
      if (Number.isNaN(plain) || !endsValue(body[this.at]))
        this.values[nth] = this.readOtherValue(field, start);
      if (body[this.at] !== COMMA) return nth + 1;
    }
  }

  private findField(key: LineKey, nth: number): FieldKey {
    if (nth === 0) this.skipBlanks();
    const end = this.endOfName(EQUALS, COMMA);
    if (this.body[end] !== EQUALS)
      throw new Refusal(`expected a field such as value=1, found ${this.quoteUpTo(end)}`);
    return this.keys.fieldKey(key, nth, this.body, this.at, end + 1);
  }

  /** NaN for a string. */
  private readOtherValue(field: FieldKey, start: number): number {
    const { body } = this;
    this.at = start;
    if (body[start] === QUOTE) {
      this.skipString(field);
      return NaN;
    }
    let end = start;
    while (!endsValue(body[end])) end++;
    const value = parseValue(body.toString('latin1', this.at, end));
    if (!Number.isFinite(value)) {
      throw new Refusal(
        `field ${quote(field.series.field!)} is not a finite number: ${this.quoteUpTo(end)}`,
      );
    }
    this.at = end;
    return value;
  }

  /** A string may hold newlines, but only if its closing quote is where a field can end. */
  private skipString(field: FieldKey): void {
    const { body } = this;
    let end = this.at + 1;
    let newlines = 0;
    for (; end < body.length && body[end] !== QUOTE; end++) {
      if (body[end] === BACKSLASH) end++;
      if (body[end] === LF) newlines++;
    }
    if (end >= body.length || !endsValue(body[end + 1])) {
      throw new Refusal(`the string in field ${quote(field.series.field!)} has no closing quote`);
    }
    this.line += newlines;
    this.at = end + 1;
  }

  /** Passes over the rest of the line, if it is the same as the last that was read. */
  private skipSameTime(): boolean {
    const { view, at } = this;
    const { offset, length } = this.time;
    if (length === 0 || at + length > this.body.length) return false;
    if (!isRepeatedAt(view, offset, length, view, at)) return false;
    this.at = at + length - 1;
    return true;
  }

  private readTime(finerDigits: number, unitMs: number, nowMs: number): void {
    const { body, time } = this;
    const offset = this.at;
    this.skipBlanks();
    time.t = body[this.at] === LF ? nowMs : this.readTimestamp(finerDigits, unitMs);
    time.offset = offset;
    time.length = this.at + 1 - offset;
  }

  private readTimestamp(finerDigits: number, unitMs: number): number {
    const { body } = this;
    const negative = body[this.at] === MINUS;
    const start = negative ? this.at + 1 : this.at;
    let end = start;
    while (isDigit(body[end])) end++;
    let next = end;
    while (isBlank(body[next])) next++;
    if (end === start || body[next] !== LF) {
      throw new Refusal(
        `the timestamp is not a whole number: ${this.quoteUpTo(body.indexOf(LF, end))}`,
      );
    }
    // Nanoseconds overflow a double's exact range, so the finer digits are never added in.
    let i = start;
    let t = 0;
    for (; i < end - finerDigits; i++) t = t * 10 + (body[i] - ZERO);
    if (negative) t = 0 - t - (body.subarray(i, end).some((byte) => byte !== ZERO) ? 1 : 0);
    t *= unitMs;
    if (t < MIN_TIME || t > MAX_TIME) {
      throw new Refusal(
        `timestamp ${this.quoteUpTo(end)} is outside the years 1 to 9999; check the precision`,
      );
    }
    this.at = next;
    return t;
  }

  private quoteUpTo(end: number): string {
    return quote(this.body.toString('utf8', this.at, Math.min(end, this.at + 400)));
  }
}
