// The two kinds of old database, behind one read-only interface.
import { messageOf } from '#domain';
import { shortestFloat } from '#formats';

export type Cell = string | number | null;

export interface Result {
  /** `instant` is a time that the database keeps in UTC, and `local` one with no zone. */
  columns: { name: string; kind: 'instant' | 'local' | 'number' | 'text' }[];
  rows: Cell[][];
}

export interface OldDatabase {
  /** Times come as text, and instants in UTC. `value` stands for `parameter` in the SQL. */
  query(sql: string, value?: string | null): Promise<Result>;
  parameter: string;
  /** SQL for a date column's milliseconds since 1970, where these are quicker to read than text. */
  inMilliseconds?(column: string): string;
  /** Quotes a name, which may have a schema before a dot. */
  name(this: void, name: string): string;
  close(): Promise<void>;
}

type Kinds = Record<number, Result['columns'][number]['kind'] | undefined>;
const CONNECT_TIMEOUT_MS = 10_000;

function kindsOf(instant: number[], local: number[], number: number[]): Kinds {
  const kinds: Kinds = {};
  for (const type of instant) kinds[type] = 'instant';
  for (const type of local) kinds[type] = 'local';
  for (const type of number) kinds[type] = 'number';
  return kinds;
}

async function openMysql(url: URL): Promise<OldDatabase> {
  const { createConnection, escapeId, Types: T } = (await import('mysql2/promise')).default;
  const kinds = kindsOf(
    [T.TIMESTAMP],
    [T.DATETIME, T.DATE],
    [T.LONG, T.LONGLONG, T.INT24, T.DOUBLE, T.FLOAT, T.NEWDECIMAL],
  );
  const connection = await createConnection({
    uri: url.href,
    dateStrings: true,
    rowsAsArray: true,
    supportBigNumbers: true,
    connectTimeout: CONNECT_TIMEOUT_MS,
    flags: ['-LOCAL_FILES'],
  });
  // A lost connection also fails the next query.
  connection.on('error', () => {});
  await connection.query(`SET time_zone = '+00:00'`);
  await connection.query('SET SESSION TRANSACTION READ ONLY');
  return {
    async query(sql, value) {
      // A prepared statement's numbers come in binary, which halves the work at both ends.
      const [rows, fields] = await connection.execute(
        sql,
        typeof value === 'string' ? [value] : [],
      );
      const columns = fields.map(({ name, columnType = 0 }) => ({
        name,
        kind: kinds[columnType] ?? 'text',
      }));
      const cells = rows as (Cell | Buffer)[][];
      for (const [at, { columnType }] of fields.entries()) {
        if (columnType === T.FLOAT)
          for (const row of cells) row[at] &&= shortestFloat(row[at] as number);
        // BIT and BINARY columns come as bytes.
        if (!Buffer.isBuffer(cells.find((row) => row[at] !== null)?.[at])) continue;
        for (const row of cells) {
          const hex = (row[at] as Buffer | null)?.toString('hex') ?? null;
          row[at] = hex !== null && columnType === T.BIT ? parseInt(hex, 16) : hex;
        }
      }
      return { columns, rows: cells as Cell[][] };
    },
    name: (name) => escapeId(name),
    parameter: '?',
    inMilliseconds: (column) =>
      `TIMESTAMPDIFF(MICROSECOND, TIMESTAMP '1970-01-01 00:00:00', ${column}) / 1e3`,
    close: async () => connection.destroy(),
  };
}

async function openPostgres(url: URL): Promise<OldDatabase> {
  const { Client, escapeIdentifier, types } = (await import('pg')).default;
  const T = types.builtins;
  const kinds = kindsOf(
    [T.TIMESTAMPTZ],
    [T.TIMESTAMP, T.DATE],
    [T.INT4, T.INT8, T.FLOAT4, T.FLOAT8, T.NUMERIC],
  );
  const client = new Client({
    connectionString: url.href,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    types: {
      getTypeParser: (type: number) =>
        type === T.BOOL ? (text: string) => +(text === 't') : String,
    } as typeof types,
  });
  client.on('error', () => {});
  await client.connect();
  await client.query(
    `SET TimeZone = 'UTC'; SET DateStyle = ISO; SET extra_float_digits = 3; SET default_transaction_read_only = on`,
  );
  return {
    async query(text, value) {
      const values = typeof value === 'string' ? [value] : [];
      const { rows, fields } = await client.query<Cell[]>({ text, values, rowMode: 'array' });
      return {
        columns: fields.map(({ name, dataTypeID }) => ({
          name,
          kind: kinds[dataTypeID] ?? 'text',
        })),
        rows,
      };
    },
    name: (name) => name.split('.').map(escapeIdentifier).join('.'),
    parameter: '$1',
    close: () => client.end(),
  };
}

export async function openDatabase(url: URL): Promise<OldDatabase> {
  try {
    return await (url.protocol.startsWith('postgres') ? openPostgres(url) : openMysql(url));
  } catch (error) {
    throw new Error(`cannot open ${url.host}${url.pathname}: ${messageOf(error)}`);
  }
}
