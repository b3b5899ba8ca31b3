export { isArff, parseArff } from './reader.js';
export type * from './table.js';
export * from './writer.js';
