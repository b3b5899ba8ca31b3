// Inserts rows through a binary COPY, which costs both sides far less than arrays of text.
import pg from 'pg';

const SIGNATURE = Buffer.from('PGCOPY\n\xff\r\n\0', 'latin1');
/** The signature, flags and the length of an extension. */
const HEADER_BYTES = SIGNATURE.length + 8;
const SIZES = { int2: 2, int4: 4, int8: 8, float8: 8, bytea: 0 };
type Type = keyof typeof SIZES;
type Value = number | Buffer | null;

function write(out: Buffer, view: DataView, at: number, type: Type, value: number | Buffer): void {
  if (typeof value !== 'number') out.set(value, at);
  else if (type === 'float8') view.setFloat64(at, value);
  else if (type === 'int2') view.setInt16(at, value);
  else if (type === 'int4') view.setInt32(at, value);
  else {
    view.setInt32(at, Math.floor(value / 2 ** 32));
    view.setUint32(at + 4, value);
  }
}

/** Rows for one table, encoded as they are added. Integers must be whole and fit their type. */
export class NewRows<Column extends string = string> {
  count = 0;
  private readonly names: Column[];
  private readonly types: Type[];
  private out = Buffer.concat([SIGNATURE], HEADER_BYTES);
  private view = new DataView(this.out.buffer, this.out.byteOffset);
  private at = HEADER_BYTES;

  constructor(
    private readonly table: string,
    columns: Record<Column, Type>,
  ) {
    this.names = Object.keys(columns) as Column[];
    this.types = Object.values(columns);
  }

  add(row: Record<Column, Value>): void {
    const { names, types } = this;
    const head = this.take(2);
    this.view.setInt16(head, names.length);
    for (let i = 0; i < names.length; i++) {
      const value: Value = row[names[i]];
      const size = value === null ? 0 : typeof value === 'number' ? SIZES[types[i]] : value.length;
      const at = this.take(4 + size);
      this.view.setInt32(at, value === null ? -1 : size);
      if (value !== null) write(this.out, this.view, at + 4, types[i], value);
    }
    this.count++;
  }

  /** Afterwards it is empty, and can be filled again. */
  async send(on: pg.Pool | pg.PoolClient): Promise<void> {
    const trailer = this.take(2);
    this.view.setInt16(trailer, -1);
    const handleCopyInResponse = (connection: CopyConnection) => {
      connection.sendCopyFromChunk(this.out.subarray(0, this.at));
      connection.endCopyFrom();
    };
    const query = new pg.Query(
      `COPY ${this.table} (${this.names.join()}) FROM STDIN (FORMAT binary)`,
    );
    // Typed as a plain query, for which `pg` takes a callback.
    const config = Object.assign(query, { handleCopyInResponse }) as unknown as pg.QueryConfig;
    await new Promise<void>((resolve, reject) =>
      on.query(config, (error) => (error ? reject(error) : resolve())),
    );
    this.at = HEADER_BYTES;
    this.count = 0;
  }

  /** Makes room, and returns where it starts. */
  private take(size: number): number {
    if (this.at + size > this.out.length) {
      const larger = Buffer.allocUnsafeSlow(2 * (this.at + size));
      this.out.copy(larger, 0, 0, this.at);
      this.out = larger;
      this.view = new DataView(larger.buffer);
    }
    return (this.at += size) - size;
  }
}

interface CopyConnection {
  sendCopyFromChunk(chunk: Buffer): void;
  endCopyFrom(): void;
}
