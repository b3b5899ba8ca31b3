// The part of the domain that needs no zod, for the CLI to start quickly.
export * from './series.js';
export * from './time.js';
