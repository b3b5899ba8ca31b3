export * from './flags.js';
export * from './labels.js';
export * from './lookup.js';
export * from './reviews.js';
