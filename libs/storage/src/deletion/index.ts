export { deleteReadings } from './delete.js';
export * from './retention.js';
