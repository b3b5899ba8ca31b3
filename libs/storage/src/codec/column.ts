// The lossless encoding of a column of doubles.
export { ColumnReader, decodeColumn } from './decode.js';
export { encodeColumn } from './encode.js';
