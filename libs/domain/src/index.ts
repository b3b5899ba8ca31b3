export * from './batch.js';
export * from './errors.js';
export * from './fields.js';
export * from './imports.js';
export * from './limits.js';
export * from './selection.js';
export * from './series.js';
export * from './time.js';
