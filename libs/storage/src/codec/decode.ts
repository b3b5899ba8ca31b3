// The SQL function decode_column reads the same format. A property test holds the two together.
import { crc32 } from 'node:zlib';
import {
  ALL_ZERO,
  CHECKSUM_BYTES,
  ESCAPE,
  FRAME,
  GROUP,
  HAS_STEP,
  HAS_UNIT,
  POWERS,
  RAW,
  SIZE_BITS,
  VERSION,
  WINDOW_BITS,
  shortZeros,
  unzigzag,
} from './format.js';

const damaged = (how: string) => new Error(`Stored readings are damaged: ${how}`);

const WRONG_SIZE = "a frame's size does not fit its count";
const wholeFrame = new Float64Array(FRAME);

/** Decodes any stretch of a column. Stretches in rising order are found quickest. */
export class ColumnReader {
  private readonly view: DataView;
  /** The frame that the last stretch ended in: its first byte, and the position of its first value. */
  private frameAt = 1;
  private frameStart = 0;
  private at = 0;
  private bit = 0;

  /** Refuses bytes that are not a column of `count` values. */
  constructor(
    private readonly data: Uint8Array,
    private readonly count: number,
  ) {
    const end = data.length - CHECKSUM_BYTES;
    this.view = new DataView(data.buffer, data.byteOffset, data.length);
    if (
      end < 1 ||
      crc32(new Uint8Array(data.buffer, data.byteOffset, end)) !== this.view.getUint32(end)
    )
      throw damaged('the checksum does not match');
    if (data[0] !== VERSION) throw new Error(`Stored readings have unknown encoding ${data[0]}`);
    let held = 0;
    for (this.at = 1; this.at < end;) {
      held += this.varint();
      this.at = this.varint() + this.at;
    }
    if (this.at !== end) throw damaged('a frame runs past the end');
    if (held !== count) throw damaged(`a column holds ${held} values, not ${count}`);
  }

  /** Puts the values from `start` up to `stop` into `out`, from `outAt` on. */
  read(start: number, stop: number, out: Float64Array, outAt = 0): void {
    if (stop > this.count) throw damaged(`a column ends before value ${stop}`);
    if (start < this.frameStart) [this.frameAt, this.frameStart] = [1, 0];
    while (start < stop) {
      this.at = this.frameAt;
      const count = this.varint();
      const end = this.varint() + this.at;
      const skipped = start - this.frameStart;
      if (skipped < count) {
        const taken = Math.min(count - skipped, stop - start);
        this.frame(count, end, skipped, skipped + taken, out, outAt - skipped);
        start += taken;
        outAt += taken;
        if (skipped + taken < count) return;
      }
      this.frameAt = end;
      this.frameStart += count;
    }
  }

  /** The frame's value `i`, for each from `start` up to `stop`, goes to `out[offset + i]`. */
  private frame(
    count: number,
    end: number,
    start: number,
    stop: number,
    out: Float64Array,
    offset: number,
  ): void {
    const kind = this.varint();
    if (kind > RAW) throw damaged(`a frame is of unknown kind ${kind}`);
    if (kind === RAW) {
      if (end - this.at !== 8 * count) throw damaged(WRONG_SIZE);
      for (let i = start; i < stop; i++) out[offset + i] = this.view.getFloat64(this.at + 8 * i);
      return;
    }
    const power = POWERS[kind >> 2];
    const first = unzigzag(this.varint());
    const step = kind & HAS_STEP ? unzigzag(this.varint()) : 0;
    const unit = kind & HAS_UNIT ? this.varint() : 1;
    if (this.at === end) {
      fillLine(out, offset + start, offset + stop, first + start * step, step, power);
      return;
    }
    if (count > FRAME) throw damaged(WRONG_SIZE);
    const at = start === 0 ? offset : 0;
    try {
      this.codes(
        start === 0 ? out : wholeFrame,
        at,
        at + stop,
        first,
        step,
        unit,
        start === 0 ? power : 1,
      );
    } catch (error) {
      // The view checks every read, so the loop need not.
      throw error instanceof RangeError ? damaged(WRONG_SIZE) : error;
    }
    if (this.bit > 8 * end) throw damaged(WRONG_SIZE);
    if (start > 0) for (let i = start; i < stop; i++) out[offset + i] = wholeFrame[i] / power;
  }

  private codes(
    out: Float64Array,
    start: number,
    stop: number,
    first: number,
    step: number,
    unit: number,
    power: number,
  ): void {
    const { view } = this;
    this.bit = 8 * this.at;
    out[start] = first / power;
    let whole = +first;
    let delta = 0;
    for (let i = start + 1; i < stop;) {
      const end = Math.min(i + GROUP, stop);
      const head = this.take(1 + SIZE_BITS);
      const carry = head >> SIZE_BITS;
      const lowBits = head & ALL_ZERO;
      const fewZeros = shortZeros(lowBits);
      const mask = (1 << lowBits) - 1;
      const leastSize = (1 + lowBits) | 0;
      const mostShift = (32 - leastSize) | 0;
      while (i < end) {
        let bit = this.bit | 0;
        // Nearly all the time goes here. A call inside this loop would make it half as fast. Each
        // code waits for the last one's `zeros`, so those are added last, with no overflow check.
        if (fewZeros > 0) {
          for (; i < end; i = (i + 1) | 0) {
            const window = view.getInt32(bit >> 3) << (bit & 7);
            const zeros = Math.clz32(window);
            if (zeros >= fewZeros) break;
            const code = (zeros << lowBits) | ((window >> (mostShift - zeros)) & mask);
            bit = (((bit + leastSize) | 0) + zeros) | 0;
            delta = carry * delta + ((code >> 1) ^ ((code << 31) >> 31));
            out[i] = (whole += step + unit * delta) / power;
          }
        }
        this.bit = bit;
        if (i === end) break;
        delta = carry * delta + (lowBits === ALL_ZERO ? 0 : unzigzag(this.longCode(lowBits)));
        out[i++] = (whole += step + unit * delta) / power;
      }
    }
  }

  private longCode(lowBits: number): number {
    const zeros = Math.clz32(this.take(ESCAPE)) - (32 - ESCAPE);
    if (zeros < ESCAPE) this.bit += zeros + 1 - ESCAPE;
    let code = zeros < ESCAPE ? zeros : 0;
    for (let left = zeros < ESCAPE ? lowBits : this.take(SIZE_BITS); left > 0;) {
      const size = Math.min(left, WINDOW_BITS);
      code = code * (1 << size) + this.take(size);
      left -= size;
    }
    return code;
  }

  /** From 1 to `WINDOW_BITS` bits. */
  private take(size: number): number {
    const { bit } = this;
    this.bit += size;
    return (this.view.getInt32(bit >> 3) << (bit & 7)) >>> (32 - size);
  }

  private varint(): number {
    let byte = this.data[this.at++];
    let n = byte & 127;
    for (let weight = 128; byte >= 128; weight *= 128)
      n += ((byte = this.data[this.at++]) & 127) * weight;
    return n;
  }
}

function fillLine(
  out: Float64Array,
  start: number,
  stop: number,
  whole: number,
  step: number,
  power: number,
): void {
  // Times need no division, which would be most of their cost.
  if (power === 1) for (let i = start; i < stop; i++) out[i] = whole + (i - start) * step;
  else for (let i = start; i < stop; i++) out[i] = (whole + (i - start) * step) / power;
}

/** Given `room`, it decodes into that: finding new room takes longer than decoding a short column. */
export function decodeColumn(data: Uint8Array, count: number, room?: Float64Array): Float64Array {
  const reader = new ColumnReader(data, count);
  const values = room && room.length >= count ? room.subarray(0, count) : new Float64Array(count);
  reader.read(0, count, values);
  return values;
}
