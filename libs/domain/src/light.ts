// The part of the domain that needs no zod, for the CLI to start quickly.
export * from './errors.js';
export * from './series.js';
export * from './services.js';
export * from './time.js';
