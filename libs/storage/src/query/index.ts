export * from './extents.js';
export * from './search.js';
export * from './pacer.js';
export * from './scanner.js';
