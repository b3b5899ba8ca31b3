import type { BinarySelect } from './binary-rows.js';
import type { NewRows } from './copy-in.js';

/** Anything that runs statements: the database, or one transaction. */
export interface Sql {
  /** `text` must be constant, as it is prepared once a connection. */
  query<Row = void>(text: string, values?: unknown[]): Promise<Row[]>;
  /** Quicker for long `bytea`s or many rows, but planned every time. */
  copy<Row>(select: BinarySelect<Row>, values: unknown[]): Promise<Row[]>;
  insert(rows: NewRows): Promise<void>;
}

const BYTEA_OID = 17;

/** A `bytea[]` parameter in Postgres's binary form. As text it is twice the size, and slow to parse. */
export function byteaArray(items: readonly Buffer[]): Buffer {
  const out = Buffer.allocUnsafe(items.reduce((size, item) => size + 4 + item.length, 20));
  let at = 0;
  // Dimensions, whether any is null, the element type, the length and the first index.
  for (const field of [1, 0, BYTEA_OID, items.length, 1]) at = out.writeInt32BE(field, at);
  for (const item of items) {
    at = out.writeInt32BE(item.length, at);
    out.set(item, at);
    at += item.length;
  }
  return out;
}

/**
 * Sends many rows in one statement, as an array a column. `from` is a table expression named `alias`
 * with an extra column `nth`, and takes the first parameters; `values` gives them.
 */
export function rowSet<Column extends string>(alias: string, types: Record<Column, string>) {
  const names = Object.keys(types) as Column[];
  const arrays = names.map((name, i) => `$${i + 1}::${types[name]}[]`);
  return {
    names: names.join(', '),
    from: `unnest(${arrays.join(', ')}) WITH ORDINALITY AS ${alias}(${names.join(', ')}, nth)`,
    values: (rows: readonly Record<Column, unknown>[]) =>
      names.map((name) => {
        const column = rows.map((row) => row[name]);
        return types[name] === 'bytea' ? byteaArray(column as Buffer[]) : column;
      }),
    /** The placeholder of the statement's `n`th own parameter, counting from 1. */
    param: (n: number) => `$${names.length + n}`,
  };
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) =>
    items.slice(i * size, (i + 1) * size),
  );
}

/** Keys of Postgres advisory locks. */
export const LOCKS = {
  migrate: 0x5711_0001,
  publishImport: 0x5711_0002,
  dispatch: 0x5711_0003,
  autoRank: 0x5711_0004,
  findings: 0x5711_0005,
};

/**
 * An SQL expression for a transaction that alerts wait behind. If its process freezes, Postgres ends it
 * sooner than others, as several of that process's transactions may be in line for the same lock.
 */
export const IMPATIENTLY = `set_config('idle_in_transaction_session_timeout', '10s', true)`;

/** Waits until no other transaction holds the lock, and holds it to the end of this one. */
export async function lock(tx: Sql, name: keyof typeof LOCKS): Promise<void> {
  await tx.query('SELECT pg_advisory_xact_lock($1)', [LOCKS[name]]);
}
