export { LineParser } from './lines.js';
