// What the parsers of line-based protocols share: a place in the bytes, and reading from there.
import { viewOf } from './spellings.js';

const [TAB, LF, CR, SPACE, MINUS, DOT, ZERO] = Buffer.from('\t\n\r -.0');
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');
// Up to 15 digits are exact in a double, so one division rounds them correctly.
const EXACT_DIGITS = 15;
const POWERS = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, n) => Number(`1e${n}`));

export const isDigit = (byte: number) => (byte - ZERO) >>> 0 < 10;
export const isBlank = (byte: number) => byte === SPACE || byte === TAB || byte === CR;

export class TextCursor {
  protected body: Buffer = Buffer.alloc(0);
  protected view: DataView = viewOf(this.body);
  protected at = 0;
  /** Whether the latest decimal had a point. */
  protected hadPoint = false;

  protected begin(bytes: Buffer): Buffer {
    // With a final newline, no scan needs to check for the end of the body.
    const body = bytes.at(-1) === LF ? bytes : Buffer.concat([bytes, Buffer.of(LF)]);
    this.view = viewOf(body);
    this.at = BYTE_ORDER_MARK.equals(body.subarray(0, 3)) ? 3 : 0;
    return (this.body = body);
  }

  protected skipBlanks(): void {
    while (isBlank(this.body[this.at])) this.at++;
  }

  /** Passes over a plain decimal. NaN if there is none, or if it has too many digits for this quick way. */
  protected readDecimal(): number {
    const { body } = this;
    let end = this.at;
    const negative = body[end] === MINUS;
    if (negative) end++;
    const start = end;
    let point = -1;
    let n = 0;
    for (; ; end++) {
      const digit = body[end] - ZERO;
      if (digit >>> 0 < 10) n = n * 10 + digit;
      else if (digit === DOT - ZERO && point < 0) point = end;
      else break;
    }
    this.hadPoint = point >= 0;
    const decimals = point < 0 ? 0 : end - point - 1;
    const digits = end - start - (point < 0 ? 0 : 1);
    this.at = end;
    return digits > 0 && digits <= EXACT_DIGITS ? (negative ? -n : n) / POWERS[decimals] : NaN;
  }
}
