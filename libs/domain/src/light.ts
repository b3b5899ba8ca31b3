// The part of the domain that needs no zod, for the CLI and the dashboard to start quickly.
export * from './errors.js';
export * from './series.js';
export * from './services.js';
export * from './time.js';
export * from './dashboard.js';
export * from './matching.js';
export * from './describing.js';
export * from './states.js';
export { latestWins } from './review/spans.js';
