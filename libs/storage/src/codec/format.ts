// The constants of the lossless encoding of a column of doubles.
// docs/reference/storage.md specifies it.
export const VERSION = 1;
/** A column ends with a CRC-32. Bits move four bytes at a time, so it is also their padding. */
export const CHECKSUM_BYTES = 4;

export const MAX_DECIMALS = 22;
export const POWERS = Float64Array.from({ length: MAX_DECIMALS + 1 }, (_, d) => Number(`1e${d}`));

/** A frame's kind is four times its decimals, plus these flags. */
export const HAS_STEP = 1;
export const HAS_UNIT = 2;
/** The kind of a frame of plain doubles. */
export const RAW = 4 * (MAX_DECIMALS + 1);

/** The most values in a frame of codes. Reading one value means decoding its frame up to there. */
export const FRAME = 256;
/** So many codes share a header: a bit for `carry`, and then their number of low bits. */
export const GROUP = 32;
export const SIZE_BITS = 6;
/** In place of the number of low bits: every code of the group is 0, and none is written. */
export const ALL_ZERO = 63;
/** After this many zeros a code is written out, behind its length. */
export const ESCAPE = 16;
/** Four bytes hold this many bits from any position in the first. */
export const WINDOW_BITS = 25;

/** A code with fewer zeros than this is moved in one piece. */
export const shortZeros = (lowBits: number) => Math.max(Math.min(ESCAPE, WINDOW_BITS - lowBits), 0);

export const zigzag = (n: number) => (n < 0 ? -2 * n - 1 : 2 * n);
export const unzigzag = (n: number) => (n & 1 ? -(n + 1) / 2 : n / 2);
