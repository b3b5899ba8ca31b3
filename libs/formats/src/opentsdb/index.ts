export { PutLineParser } from './lines.js';
export { PutParser } from './put.js';
