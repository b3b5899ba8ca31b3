export * from './flags.js';
export * from './labels.js';
export * from './lookup.js';
