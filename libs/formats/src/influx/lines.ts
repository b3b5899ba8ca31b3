// https://docs.influxdata.com/influxdb/v1/write_protocols/line_protocol_reference/
// Departures: times are floored to milliseconds, booleans become 1 and 0, and string fields are left out.
import { InputError, LIMITS, MAX_TIME, MIN_TIME, quote } from '#domain';
import { DECIMAL, ParsedWrite, Refusal, causeOf } from '../parsed.js';
import { type FieldKey, KeyStore, type LineKey, isRepeatedAt } from './keys.js';

const [TAB, LF, CR, SPACE, QUOTE, HASH, COMMA, MINUS, DOT, ZERO, EQUALS, BACKSLASH, INTEGER] =
  Buffer.from('\t\n\r "#,-.0=\\i');
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');
// Up to 15 digits are exact in a double, so one division rounds them correctly.
const EXACT_DIGITS = 15;
const POWERS = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, n) => Number(`1e${n}`));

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

const isDigit = (byte: number) => (byte - ZERO) >>> 0 < 10;
const isBlank = (byte: number) => byte === SPACE || byte === TAB || byte === CR;
const endsValue = (byte: number) => byte === SPACE || byte === COMMA || byte === LF || byte === CR;

/** The spellings that the fast path leaves. */
function parseValue(text: string): number {
  if (/^(t|T|true|True|TRUE)$/.test(text)) return 1;
  if (/^(f|F|false|False|FALSE)$/.test(text)) return 0;
  if (/^(-?\d+i|\d+u)$/.test(text)) return Number(text.slice(0, -1));
  return DECIMAL.test(text) ? Number(text) : NaN;
}

/** Keep one for many requests: it remembers the series it has seen. */
export class LineParser {
  private keys = new KeyStore();
  private request = 0;
  private body: Buffer = Buffer.alloc(0);
  private view: DataView = new DataView(new ArrayBuffer(0));
  private at = 0;
  private line = 0;
  private previous: LineKey | undefined;
  /** The latest timestamp, and where its text is, newline included. Lines often share one. */
  private readonly time = { t: 0, offset: 0, length: 0 };
  /** The current line's fields, held until its timestamp proves good. */
  private readonly fields: FieldKey[] = [];
  private readonly values: number[] = [];

  /** Good lines are kept whatever the others hold. */
  parse(bytes: Buffer, { precision = 'ns', db, nowMs }: LineOptions): ParsedWrite {
    const [finerDigits, unitMs] = PRECISIONS.get(precision) ?? [];
    if (finerDigits === undefined || unitMs === undefined) {
      throw new InputError(
        `precision ${quote(precision)} is none of ${[...PRECISIONS.keys()].join(', ')}`,
      );
    }
    if (this.keys.isFull) {
      this.keys = new KeyStore();
      this.previous = undefined;
    }
    this.keys.beginRequest();
    // With a final newline, no scan needs to check for the end of the body.
    const body = bytes.at(-1) === LF ? bytes : Buffer.concat([bytes, Buffer.of(LF)]);
    this.body = body;
    this.view = new DataView(body.buffer, body.byteOffset, body.length);
    this.request++;
    this.time.length = 0;
    this.at = BYTE_ORDER_MARK.equals(body.subarray(0, 3)) ? 3 : 0;

    const parsed = new ParsedWrite(body.length >> 6);
    for (this.line = 1; this.at < body.length; this.line++, this.at++) {
      const { line } = this;
      try {
        this.skipBlanks();
        if (body[this.at] === HASH) this.at = body.indexOf(LF, this.at);
        if (body[this.at] === LF) continue;
        const count = this.readFields(this.readLineKey(db));
        this.skipBlanks();
        const t = body[this.at] === LF ? nowMs : this.readTime(finerDigits, unitMs);
        for (let i = 0; i < count; i++) {
          const field = this.fields[i];
          if (field.request !== this.request) {
            field.request = this.request;
            field.index = parsed.addSeries(field.series, line);
          }
          parsed.batch.add(field.index, t, this.values[i]);
        }
      } catch (thrown) {
        parsed.refuse(line, causeOf(thrown));
        this.at = body.indexOf(LF, this.at);
      }
    }
    return parsed;
  }

  private skipBlanks(): void {
    while (isBlank(this.body[this.at])) this.at++;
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

  private readLineKey(db: string | undefined): LineKey {
    let key = this.previous?.next;
    if (!key || key.db !== db || !this.keys.isAt(key, this.view, this.at)) {
      const end = this.endOfName(SPACE, SPACE);
      if (this.body[end] === LF) throw new Refusal('there are no fields');
      key = this.keys.lineKey(this.body, this.view, this.at, end + 1, db);
      if (this.previous) this.previous.next = key;
    }
    this.previous = key;
    this.at += key.length;
    this.skipBlanks();
    return key;
  }

  /** Fills `fields` and `values`, and returns how many. */
  private readFields(key: LineKey): number {
    const { body } = this;
    let count = 0;
    for (let nth = 0; ; nth++, this.at++) {
      let field = nth < key.fields.length ? key.fields[nth] : undefined;
      if (!field || !this.keys.isAt(field, this.view, this.at)) {
        const end = this.endOfName(EQUALS, COMMA);
        if (body[end] !== EQUALS) {
          throw new Refusal(`expected a field such as value=1, found ${this.quoteUpTo(end)}`);
        }
        field = this.keys.fieldKey(key, nth, body, this.at, end + 1);
      }
      this.at += field.length;
      if (body[this.at] === QUOTE) this.skipString(field);
      else {
        this.fields[count] = field;
        this.values[count++] = this.readValue(field);
      }
      if (body[this.at] !== COMMA) break;
    }
    if (count === 0) throw new Refusal('it has only string fields, and readings are numbers');
    return count;
  }

  private readValue(field: FieldKey): number {
    const { body } = this;
    const negative = body[this.at] === MINUS;
    const start = negative ? this.at + 1 : this.at;
    let end = start;
    let n = 0;
    for (; isDigit(body[end]); end++) n = n * 10 + (body[end] - ZERO);
    let digits = end - start;
    let decimals = 0;
    if (body[end] === DOT) {
      for (end++; isDigit(body[end]); end++, decimals++) n = n * 10 + (body[end] - ZERO);
      digits += decimals;
    } else if (body[end] === INTEGER) end++;

    if (digits > 0 && digits <= EXACT_DIGITS && endsValue(body[end])) {
      this.at = end;
      return (negative ? -n : n) / POWERS[decimals];
    }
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

  private readTime(finerDigits: number, unitMs: number): number {
    const { body, view, time } = this;
    if (time.length > 0 && isRepeatedAt(view, time, view, this.at)) {
      this.at += time.length - 1;
      return time.t;
    }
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
    time.offset = this.at;
    time.length = next + 1 - this.at;
    this.at = next;
    return (time.t = t);
  }

  private quoteUpTo(end: number): string {
    return quote(this.body.toString('utf8', this.at, Math.min(end, this.at + 400)));
  }
}
