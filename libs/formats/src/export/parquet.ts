import type { SchemaElement } from 'hyparquet-writer';
import { concatReadings } from '#domain';
import { tagsJson } from '../csv/rows.js';
import type { ExportRun } from './runs.js';

/** A group is encoded in one go, while writes wait. */
const ROWS_PER_GROUP = 32_768;

const text = (name: string, repetition: 'REQUIRED' | 'OPTIONAL'): SchemaElement => ({
  name,
  type: 'BYTE_ARRAY',
  converted_type: 'UTF8',
  repetition_type: repetition,
});

const COLUMNS: SchemaElement[] = [
  {
    name: 'time',
    type: 'INT64',
    logical_type: { type: 'TIMESTAMP', unit: 'MILLIS', isAdjustedToUTC: true },
    repetition_type: 'REQUIRED',
  },
  text('metric', 'REQUIRED'),
  text('tags', 'REQUIRED'),
  { name: 'value', type: 'DOUBLE', repetition_type: 'REQUIRED' },
  text('unit', 'OPTIONAL'),
  text('flags', 'OPTIONAL'),
];

function columnsOf(runs: ExportRun[]) {
  const { t, v } = concatReadings(runs);
  const repeated = (name: string, valueOf: (run: ExportRun) => string | null) => {
    const data: (string | null)[] = [];
    for (const run of runs) {
      const value = valueOf(run);
      for (let i = 0; i < run.t.length; i++) data.push(value);
    }
    return { name, data };
  };
  return [
    { name: 'time', data: t, encoding: 'DELTA_BINARY_PACKED' as const },
    repeated('metric', ({ series }) => series.metric),
    repeated('tags', ({ series }) => tagsJson(series.tags)),
    { name: 'value', data: v },
    repeated('unit', ({ series }) => series.unit ?? null),
    repeated('flags', ({ flags }) => flags),
  ];
}

export async function* writeParquet(runs: AsyncIterable<ExportRun>): AsyncGenerator<Uint8Array> {
  const { ByteWriter, ParquetWriter } = await import('hyparquet-writer');
  const bytes = new ByteWriter();
  const schema = [{ name: 'readings', num_children: COLUMNS.length }, ...COLUMNS];
  const parquet = new ParquetWriter({ writer: bytes, schema });
  let group: ExportRun[] = [];
  let rows = 0;
  async function writeGroup(): Promise<void> {
    if (rows > 0) await parquet.write({ columnData: columnsOf(group), rowGroupSize: rows });
    [group, rows] = [[], 0];
  }
  // The writer counts its place in the file apart from its place in the buffer.
  function takeBytes(): Uint8Array {
    const taken = bytes.getBytes().slice();
    bytes.index = 0;
    return taken;
  }

  for await (const run of runs) {
    group.push(run);
    if ((rows += run.t.length) < ROWS_PER_GROUP) continue;
    await writeGroup();
    yield takeBytes();
  }
  await writeGroup();
  await parquet.finish();
  yield takeBytes();
}
