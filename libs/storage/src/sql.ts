/** Anything that runs statements: the database, or one transaction. */
export interface Sql {
  /** `text` must be constant, as it is prepared once a connection. */
  query<Row = void>(text: string, values?: unknown[]): Promise<Row[]>;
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
      names.map((name) => rows.map((row) => row[name])),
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
};

/** Waits until no other transaction holds the lock, and holds it to the end of this one. */
export async function lock(tx: Sql, name: keyof typeof LOCKS): Promise<void> {
  await tx.query('SELECT pg_advisory_xact_lock($1)', [LOCKS[name]]);
}
