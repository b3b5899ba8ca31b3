// The lossless encoding of a column of doubles. docs/storage.md specifies the format, and the SQL
// function decode_column reads it too: a property test holds the two decoders together.
const VERSION = 1;
const GROUP = 32;
const RAW = 127;
const RESTART = 128;
const MAX_DECIMALS = 22;
const POWERS = Float64Array.from({ length: MAX_DECIMALS + 1 }, (_, d) => Number(`1e${d}`));
// Differences of differences of such integers are still exact in a double.
const MAX_SCALED = 2 ** 50;
// Bits move through a 32-bit integer, which must also hold up to 7 left over.
const PART_BITS = 24;
const PART = 2 ** PART_BITS;
const RESTART_COST_BITS = 64;

const zigzag = (n: number) => (n < 0 ? -2 * n - 1 : 2 * n);
const unzigzag = (n: number) => (n & 1 ? -(n + 1) / 2 : n / 2);
const bitLength = (n: number) => (n < 2 ** 32 ? 32 - Math.clz32(n) : 64 - Math.clz32(n / 2 ** 32));
const widthAround = (step: number, min: number, max: number) =>
  bitLength(Math.max(zigzag(min - step), zigzag(max - step)));

const scaled = new Float64Array(GROUP);

/** Fills `scaled` with a group as integers and returns the decimals that took, or -1 if none do. */
function scaleGroup(values: Float64Array, start: number, count: number): number {
  let decimals = 0;
  for (let i = 0; i < count; i++) {
    const value = values[start + i];
    const whole = Math.floor(value * POWERS[decimals] + 0.5);
    if (!(Math.abs(whole) <= MAX_SCALED) || Object.is(value, -0)) return -1;
    if (whole / POWERS[decimals] === value) scaled[i] = whole;
    else if (++decimals > MAX_DECIMALS) return -1;
    else i = -1;
  }
  return decimals;
}

function writeWhole(out: Buffer, at: number, n: number): number {
  // Storing a number in a byte keeps its lowest 8 bits.
  for (let rest = zigzag(n); rest > 0; rest = Math.floor(rest / 256)) out[at++] = rest;
  return at;
}

function readWhole(data: Uint8Array, at: number, bytes: number): number {
  let n = 0;
  for (let i = bytes - 1; i >= 0; i--) n = n * 256 + data[at + i];
  return unzigzag(n);
}

function writeGroup(
  out: Buffer,
  at: number,
  count: number,
  width: number,
  previous: number,
  step: number,
): number {
  let bits = 0;
  let held = 0;
  for (let i = 0; i < count; i++) {
    let rest = zigzag(scaled[i] - previous - step);
    previous = scaled[i];
    for (let left = width; left > 0; left -= PART_BITS) {
      bits |= (rest & (PART - 1)) << held;
      held += Math.min(left, PART_BITS);
      if (left > PART_BITS) rest = Math.floor(rest / PART);
      for (; held >= 8; held -= 8, bits >>>= 8) out[at++] = bits;
    }
  }
  if (held > 0) out[at++] = bits;
  return at;
}

let scratch = Buffer.alloc(0);

/** With `seekable`, each group stands alone, so that SQL can decode a slice without what precedes it. */
export function encodeColumn(values: Float64Array, seekable = false): Buffer {
  const worstCase = 9 * values.length + 32;
  if (scratch.length < worstCase) scratch = Buffer.allocUnsafeSlow(2 * worstCase);
  const out = scratch;
  let at = 0;
  out[at++] = VERSION;
  let decimals = -1;
  let previous = 0;
  let step = 0;
  for (let start = 0; start < values.length; start += GROUP) {
    const count = Math.min(GROUP, values.length - start);
    const needed = scaleGroup(values, start, count);
    if (needed < 0) {
      out[at++] = RAW;
      for (let i = 0; i < count; i++) at = out.writeDoubleBE(values[start + i], at);
      continue;
    }
    let min = count > 1 ? scaled[1] - scaled[0] : 0;
    let max = min;
    for (let i = 2; i < count; i++) {
      const delta = scaled[i] - scaled[i - 1];
      if (delta < min) min = delta;
      if (delta > max) max = delta;
    }
    const entry = scaled[0] - previous;
    let width = widthAround(step, Math.min(min, entry), Math.max(max, entry));
    const bestStep = Math.ceil((min + max) / 2);
    const bestWidth = widthAround(bestStep, min, max);
    if (seekable || needed !== decimals || (width - bestWidth) * count > RESTART_COST_BITS) {
      decimals = needed;
      step = bestStep;
      width = bestWidth;
      previous = scaled[0] - step;
      const stepAt = writeWhole(out, at + 2, previous);
      const end = writeWhole(out, stepAt, step);
      out[at] = RESTART + decimals;
      out[at + 1] = ((stepAt - at - 2) << 4) | (end - stepAt);
      at = end;
    }
    out[at++] = width;
    if (width > 0) at = writeGroup(out, at, count, width, previous, step);
    previous = scaled[count - 1];
  }
  return Buffer.from(out.subarray(0, at));
}

const DAMAGED = 'Stored readings are damaged: wrong length';
let padded = new Uint8Array(0);
let view = new DataView(padded.buffer);

/** Up to `PART_BITS` bits of the column being decoded. */
const bitsAt = (bits: DataView, at: number, bit: number, mask: number) =>
  (bits.getInt32(at + (bit >> 3), true) >> (bit & 7)) & mask;

/** Given `room`, it decodes into that: finding new room takes longer than decoding a short column. */
export function decodeColumn(data: Uint8Array, count: number, room?: Float64Array): Float64Array {
  if (data[0] !== VERSION) throw new Error(`Stored readings have unknown encoding ${data[0]}`);
  // Bits are read four bytes at a time, which may reach past the end.
  if (padded.length < data.length + 4) {
    padded = new Uint8Array(2 * data.length + 4);
    view = new DataView(padded.buffer);
  }
  padded.set(data);
  const bits = view;
  const values = room?.subarray(0, count) ?? new Float64Array(count);
  let at = 1;
  let scale = 1;
  let previous = 0;
  let step = 0;
  for (let start = 0; start < count; start += GROUP) {
    const end = Math.min(start + GROUP, count);
    if (data[at] >= RESTART) {
      const previousBytes = data[at + 1] >> 4;
      const stepBytes = data[at + 1] & 15;
      scale = POWERS[data[at] - RESTART];
      previous = readWhole(data, at + 2, previousBytes);
      step = readWhole(data, at + 2 + previousBytes, stepBytes);
      at += 2 + previousBytes + stepBytes;
    }
    const width = data[at++];
    const size = ((end - start) * (width === RAW ? 64 : width) + 7) >> 3;
    if (!(at + size <= data.length)) throw new Error(DAMAGED);
    if (width === RAW) {
      for (let i = start; i < end; i++) values[i] = bits.getFloat64(at + 8 * (i - start));
    } else if (width === 0) {
      if (scale === 1) for (let i = start; i < end; i++) values[i] = previous += step;
      else for (let i = start; i < end; i++) values[i] = (previous += step) / scale;
    } else if (width <= PART_BITS) {
      const mask = (1 << width) - 1;
      for (let i = start, bit = 0; i < end; i++, bit += width) {
        const n = bitsAt(bits, at, bit, mask);
        previous += step + ((n >> 1) ^ ((n << 31) >> 31));
        values[i] = previous / scale;
      }
    } else {
      for (let i = start, bit = 0; i < end; i++, bit += width) {
        let n = 0;
        for (let done = 0, weight = 1; done < width; done += PART_BITS, weight *= PART)
          n += bitsAt(bits, at, bit + done, (1 << Math.min(width - done, PART_BITS)) - 1) * weight;
        previous += step + unzigzag(n);
        values[i] = previous / scale;
      }
    }
    at += size;
  }
  if (at !== data.length) throw new Error(DAMAGED);
  return values;
}
