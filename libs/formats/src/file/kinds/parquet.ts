import { type AsyncBuffer, parquetMetadataAsync, parquetRead, parquetSchema } from 'hyparquet';
import { InputError, type ImportOptions, formatValue, messageOf } from '#domain';
import type { Output } from '../output.js';
import type { Row } from '../rows.js';
import { readTable } from '../table/reader.js';

export type { AsyncBuffer };

/** A row group is read whole. */
const MAX_GROUP_CELLS = 6_000_000;
const MAX_GROUP_BYTES = 128 * 1024 * 1024;
const PAGE_ROWS = 2000;

function textOf(value: unknown, isUtc: boolean): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return formatValue(value);
  if (value instanceof Date) return value.toJSON()?.slice(0, isUtc ? undefined : -1) ?? '';
  if (typeof value === 'bigint') return String(value);
  if (value === null || value === undefined) return '';
  return JSON.stringify(value, (_, item: unknown) =>
    typeof item === 'bigint' ? String(item) : item,
  );
}

function damaged(error: unknown): never {
  throw new InputError(`the Parquet file cannot be read: ${messageOf(error)}`);
}

/** As in a CSV file, the names are line 1 and the first row is line 2. */
async function* parquetRows(file: AsyncBuffer): AsyncGenerator<Row[]> {
  const metadata = await parquetMetadataAsync(file).catch(damaged);
  const columns = parquetSchema(metadata).children.map(({ element }) => element);
  const isUtc = columns.map(({ logical_type: type, converted_type: old }) =>
    type ? type.type === 'TIMESTAMP' && type.isAdjustedToUTC : old !== 'DATE',
  );
  yield [{ line: 1, cells: columns.map(({ name }) => name) }];
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const count = Number(group.num_rows);
    if (count * columns.length > MAX_GROUP_CELLS || group.total_byte_size > MAX_GROUP_BYTES) {
      throw new InputError(
        `a row group is over the limit of ${MAX_GROUP_CELLS} cells or ${MAX_GROUP_BYTES / 2 ** 20} MiB; write the file with smaller ones`,
        'too-large',
      );
    }
    let rows: unknown[][] = [];
    const onComplete = (all: unknown[][]) => void (rows = all);
    await parquetRead({ file, metadata, rowStart, rowEnd: rowStart + count, onComplete }).catch(
      damaged,
    );
    for (let at = 0; at < rows.length; at += PAGE_ROWS) {
      yield rows.slice(at, at + PAGE_ROWS).map((row, i) => ({
        line: rowStart + at + i + 2,
        cells: row.map((value, column) => textOf(value, isUtc[column])),
      }));
    }
    rowStart += count;
  }
}

export async function readParquet(
  file: AsyncBuffer,
  options: ImportOptions,
  output: Output,
): Promise<void> {
  const head: Row[] = [];
  for await (const rows of parquetRows(file)) if (head.push(...rows) > 1) break;
  const read = () => parquetRows(file);
  await readTable({ separator: ',', head, peek: read, read }, { header: head[0] }, options, output);
}
