export * from './anomaly/index.js';
export * from './heap.js';
export * from './random.js';
export * from './residuals.js';
export * from './sampling.js';
export * from './statistics.js';
