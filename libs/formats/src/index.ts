export { type Row, toCsv } from './csv/rows.js';
export { readFile } from './file/index.js';
export { LineParser } from './influx/lines.js';
export { PutParser } from './opentsdb/put.js';
export type { ParsedWrite } from './parsed.js';
