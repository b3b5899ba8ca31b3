import type { ExportQuery } from '#domain';
import { writeParquet } from './parquet.js';
import type { ExportWriter } from './runs.js';
import { writeArff, writeCsv, writeOpenTsdb } from './text.js';

export { exportRuns } from './runs.js';

const PLAIN_TEXT = 'text/plain; charset=utf-8';

export const EXPORT_FORMATS: Record<
  ExportQuery['format'],
  { type: string; extension: string; write: ExportWriter }
> = {
  csv: { type: 'text/csv; charset=utf-8', extension: 'csv', write: writeCsv },
  parquet: { type: 'application/vnd.apache.parquet', extension: 'parquet', write: writeParquet },
  arff: { type: PLAIN_TEXT, extension: 'arff', write: writeArff },
  opentsdb: { type: PLAIN_TEXT, extension: 'txt', write: writeOpenTsdb },
};
