// The part of storage that needs neither TypeORM nor zod, for commands to start quickly.
export { FORMAT_VERSION, formatVersionOf } from './migrations/index.js';
export { alertingLagMs } from './status.js';
