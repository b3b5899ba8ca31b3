// Reads rows through a binary COPY. `pg` otherwise takes every column as text, and turning a block
// into hex and back costs as much as decoding it.
import pg from 'pg';

/** `pg` reuses its buffer, so bytes are copied. Sharing these spares the garbage collector. */
const SLAB_BYTES = 2 ** 17;
let slab = Buffer.alloc(0);
let used = 0;

function copyOf(row: Buffer, at: number, size: number): Buffer {
  if (used + size > slab.length)
    [slab, used] = [Buffer.allocUnsafeSlow(Math.max(size, SLAB_BYTES)), 0];
  row.copy(slab, used, at, at + size);
  return slab.subarray(used, (used += size));
}

const READERS = {
  bool: (row: Buffer, at: number) => row[at] === 1,
  int4: (row: Buffer, at: number) => row.readInt32BE(at),
  int8: (row: Buffer, at: number) => row.readInt32BE(at) * 2 ** 32 + row.readUInt32BE(at + 4),
  float8: (row: Buffer, at: number) => row.readDoubleBE(at),
  bytea: copyOf,
};
/** A signature, flags and the length of an extension, before the first row. */
const HEADER_BYTES = 19;

/** A SELECT whose parameters are numbers or lists of them, and its columns' types, in order. */
export interface BinarySelect<Row> {
  text: string;
  columns: Record<keyof Row, keyof typeof READERS>;
}

/** COPY takes no parameters, so they are written into it. Nothing but numbers can get in. */
function literal(value: unknown): string {
  if (value === undefined || value === null) return 'NULL';
  return Array.isArray(value) ? `'{${value.map(Number).join()}}'` : `'${Number(value)}'`;
}

export function binaryRows<Row>(
  on: pg.Pool | pg.PoolClient,
  { text, columns }: BinarySelect<Row>,
  values: unknown[],
): Promise<Row[]> {
  const names = Object.keys(columns) as (keyof Row)[];
  const readers = names.map((name) => READERS[columns[name]]);
  const rows: Row[] = [];
  function handleCopyData({ chunk }: { chunk: Buffer }): void {
    let at = rows.length === 0 ? HEADER_BYTES : 0;
    if (chunk.readInt16BE(at) < 0) return;
    at += 2;
    const row = {} as Record<keyof Row, unknown>;
    for (let i = 0; i < names.length; i++) {
      const size = chunk.readInt32BE(at);
      row[names[i]] = size < 0 ? null : readers[i](chunk, at + 4, size);
      at += 4 + Math.max(size, 0);
    }
    rows.push(row as Row);
  }

  const select = text.replace(/\$(\d+)/g, (_, n: string) => literal(values[Number(n) - 1]));
  const query = new pg.Query(`COPY (${select}) TO STDOUT (FORMAT binary)`);
  // Typed as a plain query, for which `pg` takes a callback.
  const config = Object.assign(query, { handleCopyData }) as unknown as pg.QueryConfig;
  return new Promise((resolve, reject) =>
    on.query(config, (error) => (error ? reject(error) : resolve(rows))),
  );
}
