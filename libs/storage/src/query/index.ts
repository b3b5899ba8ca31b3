export * from './extents.js';
export * from './names.js';
export * from './pacer.js';
export * from './scanner.js';
