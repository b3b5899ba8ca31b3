import { crc32 } from 'node:zlib';
import {
  ALL_ZERO,
  CHECKSUM_BYTES,
  ESCAPE,
  FRAME,
  GROUP,
  HAS_STEP,
  HAS_UNIT,
  MAX_DECIMALS,
  POWERS,
  RAW,
  SIZE_BITS,
  VERSION,
  WINDOW_BITS,
  shortZeros,
  zigzag,
} from './format.js';

const RAW_FRAME = 32;
/** From these lengths on, a frame of its own saves more than its header costs. */
const WORTH_A_FRAME = { line: 64, fewerDecimals: 32, notRaw: 8 };
// Differences of differences of such integers are still exact in a double.
const MAX_SCALED = 2 ** 50;
/** Room for a frame's count and size, which are written once its body is. */
const HEAD_BYTES = 10;

const bitLength = (n: number) => (n < 2 ** 32 ? 32 - Math.clz32(n) : 64 - Math.clz32(n / 2 ** 32));

function gcd(a: number, b: number): number {
  while (b !== 0) [a, b] = [b, a % b];
  return Math.abs(a);
}

/** Writes one frame after another into a buffer that it keeps. */
class FrameWriter {
  private out = Buffer.alloc(0);
  private view = new DataView(this.out.buffer);
  private at = 0;
  /** The first `held` bits of the byte at `at` are taken, and are the lowest of `bits`. */
  private held = 0;
  private bits = 0;
  /** A frame's values as integers, and then their differences. */
  private readonly scaled = new Float64Array(FRAME);
  private decimals = 0;

  begin(values: number): void {
    const worstCase = 16 * values + 128;
    if (this.out.length < worstCase) {
      this.out = Buffer.allocUnsafeSlow(2 * worstCase);
      this.view = new DataView(this.out.buffer);
    }
    this.at = 0;
    this.out[this.at++] = VERSION;
  }

  end(): Buffer {
    const data = Buffer.allocUnsafe(this.at + CHECKSUM_BYTES);
    const body = new Uint8Array(this.out.buffer, 0, this.at);
    data.set(body);
    data.writeUInt32BE(crc32(body), this.at);
    return data;
  }

  /** Takes as many values from `start` on as suits them, and returns how many. */
  frame(values: Float64Array, start: number, stop: number): number {
    const head = this.at;
    const body = (this.at += HEAD_BYTES);
    const count =
      this.line(values, start, stop) ||
      this.coded(values, start, stop) ||
      this.raw(values, start, stop);
    const end = this.at;
    this.at = head;
    this.varint(count);
    this.varint(end - body);
    this.out.copyWithin(this.at, body, end);
    this.at += end - body;
    return count;
  }

  /** Fills `scaled` with up to `most` values, and returns how many. */
  private scale(values: Float64Array, start: number, most: number): number {
    const { scaled } = this;
    for (this.decimals = 0; this.decimals <= MAX_DECIMALS; this.decimals++) {
      const power = POWERS[this.decimals];
      let count = 0;
      for (; count < most; count++) {
        const value = values[start + count];
        const whole = Math.floor(value * power + 0.5);
        if (!(Math.abs(whole) <= MAX_SCALED) || Object.is(value, -0))
          return count >= WORTH_A_FRAME.notRaw ? count : 0;
        if (whole / power !== value) break;
        scaled[count] = whole;
      }
      if (count === most || count >= WORTH_A_FRAME.fewerDecimals) return count;
    }
    return 0;
  }

  private line(values: Float64Array, start: number, stop: number): number {
    const known = this.scale(values, start, Math.min(stop - start, 2));
    if (known === 0) return 0;
    const first = this.scaled[0];
    const step = this.scaled[known - 1] - first;
    const power = POWERS[this.decimals];
    let end = start;
    for (let whole = first; end < stop && Math.abs(whole) <= MAX_SCALED; end++, whole += step)
      if (whole / power !== values[end] || Object.is(values[end], -0)) break;
    if (end < stop && end - start < WORTH_A_FRAME.line) return 0;
    this.header(first, step, 1);
    return end - start;
  }

  private coded(values: Float64Array, start: number, stop: number): number {
    const count = this.scale(values, start, Math.min(stop - start, FRAME));
    if (count === 0) return 0;
    const deltas = this.scaled;
    const first = deltas[0];
    const codes = count - 1;
    let least = Infinity;
    for (let i = 0; i < codes; i++)
      least = Math.min(least, (deltas[i] = deltas[i + 1] - deltas[i]));
    // Times and counters rise by a usual step. Of three deltas, one may be a gap.
    const [a, b, c] = [deltas[0], deltas[codes >> 1], deltas[codes - 1]];
    const step = least > 0 ? Math.max(Math.min(a, b), Math.min(Math.max(a, b), c)) : 0;
    let unit = 0;
    for (let i = 0; i < codes && unit !== 1; i++) unit = gcd(deltas[i] - step, unit);
    this.header(first, step, unit);
    if (unit === 0) return count;
    if (step !== 0 || unit !== 1)
      for (let i = 0; i < codes; i++) deltas[i] = (deltas[i] - step) / unit;
    for (let i = 0; i < codes; i += GROUP) this.group(i, Math.min(i + GROUP, codes));
    if (this.held > 0) this.at++;
    this.held = 0;
    return count;
  }

  private raw(values: Float64Array, start: number, stop: number): number {
    const count = Math.min(stop - start, RAW_FRAME);
    this.varint(RAW);
    for (let i = 0; i < count; i++, this.at += 8) this.view.setFloat64(this.at, values[start + i]);
    return count;
  }

  private header(first: number, step: number, unit: number): void {
    this.varint(4 * this.decimals + (step !== 0 ? HAS_STEP : 0) + (unit > 1 ? HAS_UNIT : 0));
    this.varint(zigzag(first));
    if (step !== 0) this.varint(zigzag(step));
    if (unit > 1) this.varint(unit);
  }

  /** Rice codes of the deltas or, where a series is smooth, of their changes. */
  private group(start: number, stop: number): void {
    const deltas = this.scaled;
    const before = start > 0 ? deltas[start - 1] : 0;
    let [plain, changes] = [0, 0];
    for (let i = start, last = before; i < stop; last = deltas[i++]) {
      plain += Math.abs(deltas[i]);
      changes += Math.abs(deltas[i] - last);
    }
    const carry = changes < plain ? 1 : 0;
    const sum = Math.min(plain, changes);
    const lowBits = sum === 0 ? ALL_ZERO : bitLength(Math.floor((0.9 * sum) / (stop - start)));
    this.put((carry << SIZE_BITS) | lowBits, 1 + SIZE_BITS);
    if (sum === 0) return;

    const short = shortZeros(lowBits) << lowBits;
    const one = 1 << lowBits;
    for (let i = start, last = before; i < stop; last = deltas[i++]) {
      const n = deltas[i] - carry * last;
      if (2 * Math.abs(n) < short) {
        const code = (n << 1) ^ (n >> 31);
        this.put(one | (code & (one - 1)), (code >> lowBits) + 1 + lowBits);
      } else this.longCode(zigzag(n), lowBits);
    }
  }

  private longCode(code: number, lowBits: number): void {
    const zeros = Math.floor(code / 2 ** lowBits);
    if (zeros < ESCAPE) this.put(1, zeros + 1);
    else this.put(bitLength(code), ESCAPE + SIZE_BITS);
    for (let left = zeros < ESCAPE ? lowBits : bitLength(code); left > 0;) {
      const size = Math.min(left, WINDOW_BITS);
      left -= size;
      this.put(Math.floor(code / 2 ** left) & ((1 << size) - 1), size);
    }
  }

  /** From 1 to `WINDOW_BITS` bits. */
  private put(value: number, size: number): void {
    const held = this.held + size;
    this.bits = (this.bits << size) | value;
    this.view.setInt32(this.at, this.bits << (32 - held));
    this.at += held >> 3;
    this.held = held & 7;
  }

  private varint(n: number): void {
    for (; n >= 128; n = Math.floor(n / 128)) this.out[this.at++] = 128 | (n & 127);
    this.out[this.at++] = n;
  }
}

const writer = new FrameWriter();

export function encodeColumn(values: Float64Array): Buffer {
  writer.begin(values.length);
  for (let at = 0; at < values.length;) at += writer.frame(values, at, values.length);
  return writer.end();
}
