import { classify } from './classify.js';
import { trainTable } from './train-table.js';
import { train } from './train.js';

export * from './classify-table.js';
export { findColumn, findText, labelledTable } from './tables.js';

export const FAULT_ANALYSES = { train, 'train-table': trainTable, classify };
