// The log's columns: every value in the same number of bytes. That takes more room than a block's
// encoding, but a fraction of its time, and any stretch can be read alone.
// docs/reference/storage.md specifies the format, and the SQL function decode_cells reads it too.
import { Room } from './room.js';

/** The width, the decimals, and the least value as a whole number. */
const HEAD = 10;
/** Cells move four bytes at a time, which may reach this far past the last. */
const PADDING = 4;
const DOUBLE = 8;
const POWERS = Float64Array.from({ length: 10 }, (_, d) => Number(`1e${d}`));

const scaledRoom = new Room();
const bounds = new Float64Array(2);

/** Fills `scaled` and `bounds`. False if a value times `power` is not exactly a whole number. */
function scale(values: Float64Array, power: number, scaled: Float64Array): boolean {
  let [least, most] = [Infinity, -Infinity];
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    const whole = Math.floor(value * power + 0.5);
    if ((power === 1 ? whole : whole / power) !== value) return false;
    if (value === 0 && 1 / value < 0) return false;
    scaled[i] = whole;
    if (whole < least) least = whole;
    if (whole > most) most = whole;
  }
  bounds[0] = least;
  bounds[1] = most;
  return true;
}

const viewOf = (bytes: Buffer) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function encodeDoubles(values: Float64Array): Buffer {
  const out = Buffer.allocUnsafe(1 + DOUBLE * values.length);
  const view = viewOf(out);
  out[0] = DOUBLE;
  for (let i = 0; i < values.length; i++) view.setFloat64(1 + DOUBLE * i, values[i]);
  return out;
}

/** There must be at least one value. */
export function encodeCells(values: Float64Array): Buffer {
  const scaled = scaledRoom.take(values.length);
  let decimals = 0;
  while (!scale(values, POWERS[decimals], scaled))
    if (++decimals === POWERS.length) return encodeDoubles(values);
  const [least, most] = [bounds[0], bounds[1]];
  if (most - least >= 2 ** 31 || !Number.isSafeInteger(least) || !Number.isSafeInteger(most))
    return encodeDoubles(values);

  const width = (39 - Math.clz32(most - least)) >> 3;
  const out = Buffer.allocUnsafe(HEAD + width * values.length + PADDING);
  const view = viewOf(out);
  out[0] = width;
  out[1] = decimals;
  view.setFloat64(2, least);
  if (width > 0)
    for (let i = 0; i < scaled.length; i++)
      view.setInt32(HEAD + width * i, scaled[i] - least, true);
  view.setInt32(out.length - PADDING, 0);
  return out;
}

/** Fills `out` with the values from `start` on. */
export function decodeCells(data: Buffer, out: Float64Array, start = 0): Float64Array {
  const view = viewOf(data);
  const width = data[0];
  if (width === DOUBLE) {
    for (let i = 0; i < out.length; i++) out[i] = view.getFloat64(1 + DOUBLE * (start + i));
    return out;
  }
  const power = POWERS[data[1]];
  const least = view.getFloat64(2);
  if (width === 0) return out.fill(least / power);
  const mask = (2 ** (8 * width) - 1) | 0;
  const first = HEAD + width * start;
  if (power === 1)
    for (let i = 0; i < out.length; i++)
      out[i] = least + (view.getInt32(first + width * i, true) & mask);
  else
    for (let i = 0; i < out.length; i++)
      out[i] = (least + (view.getInt32(first + width * i, true) & mask)) / power;
  return out;
}
