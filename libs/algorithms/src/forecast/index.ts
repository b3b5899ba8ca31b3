export * from './forecaster.js';
export type { History } from './history.js';
