import pg from 'pg';
import { DataSource } from 'typeorm';
import { type BinarySelect, binaryRows } from './binary-rows.js';
import type { NewRows } from './copy-in.js';
import { ENTITIES } from './entities.js';
import { Lifeline, type Signal, type Wake } from './lifeline.js';
import { MIGRATIONS, refuseNewerFormat } from './migrations/index.js';
import { type Sql, lock } from './sql.js';

const CONNECT_TIMEOUT_MS = 4000;
const DISK_FULL = '53100';
/** Longer than senders and workers take to try again. */
const DISK_FULL_MS = 20_000;

const SESSION_SETTINGS = [
  // A plan made while a table was tiny is kept after it has grown, so none may count on that.
  'enable_seqscan=off',
  'jit=off',
  // A host that is cut off must not keep its locks, even if Postgres was in the middle of an answer.
  'tcp_keepalives_idle=4',
  'tcp_keepalives_interval=1',
  'tcp_keepalives_count=4',
  'tcp_user_timeout=8s',
  // Nor must a frozen process, whose host still answers for it.
  'idle_in_transaction_session_timeout=30s',
];

const statementNames = new Map<string, string>();

/** TypeORM serves entities and migrations; hot paths run SQL on the same pool. */
export class Database implements Sql {
  private readonly pool: pg.Pool;
  private diskFullAt = -Infinity;

  private constructor(
    readonly orm: DataSource,
    private readonly lifeline: Lifeline,
  ) {
    this.pool = (orm.driver as unknown as { master: pg.Pool }).master;
    lifeline.start(() => this.pool.totalCount > this.pool.idleCount);
    // A broken connection also fails its query. Unheard, the event would end the process.
    this.pool.on('acquire', (client) => {
      if (client.listenerCount('error') < 2) client.on('error', () => {});
    });
  }

  /** Connects and migrates. Of several processes starting at once, one migrates and the rest wait. */
  static async open(url: string): Promise<Database> {
    const lifeline = new Lifeline(url);
    const orm = new DataSource({
      type: 'postgres',
      url,
      applicationName: 'stillwell',
      entities: ENTITIES,
      migrations: MIGRATIONS,
      // Every bigint here is a time, a count or an id, all far below 2^53.
      parseInt8: true,
      installExtensions: false,
      connectTimeoutMS: CONNECT_TIMEOUT_MS,
      poolErrorHandler: () => {},
      extra: {
        max: 12,
        idleTimeoutMillis: 10_000,
        stream: lifeline.newSocket,
        options: SESSION_SETTINGS.map((setting) => `-c ${setting}`).join(' '),
      },
    });
    const db = new Database(await orm.initialize(), lifeline);
    try {
      await db.transaction(async (tx) => {
        await tx.query('SET LOCAL idle_in_transaction_session_timeout = 0');
        await lock(tx, 'migrate');
        await refuseNewerFormat(tx);
        await orm.runMigrations();
      });
    } catch (error) {
      await db.close();
      throw error;
    }
    return db;
  }

  /** Small updates go on working on a full disk, so success says nothing. */
  get isDiskFull(): boolean {
    return performance.now() - this.diskFullAt < DISK_FULL_MS;
  }

  query<Row = void>(text: string, values?: unknown[]): Promise<Row[]> {
    return this.run(this.pool, text, values);
  }

  copy<Row>(select: BinarySelect<Row>, values: unknown[]): Promise<Row[]> {
    return binaryRows(this.pool, select, values);
  }

  insert(rows: NewRows): Promise<void> {
    return rows.send(this.pool).catch(this.noteFailure);
  }

  async transaction<T>(work: (tx: Sql) => Promise<T>): Promise<T> {
    const client = await this.pool.connect();
    try {
      await client.query('BEGIN');
      const result = await work({
        query: (text, values) => this.run(client, text, values),
        copy: (select, values) => binaryRows(client, select, values),
        insert: (rows) => rows.send(client).catch(this.noteFailure),
      });
      await client.query('COMMIT');
      client.release();
      return result;
    } catch (error) {
      await client.query('ROLLBACK').then(
        () => client.release(),
        () => client.release(true),
      );
      throw error;
    }
  }

  /** Calls `wake` on each notification until the database is closed, reconnecting as needed. */
  listen(signals: Signal[], wake: Wake): void {
    this.lifeline.listen(signals, wake);
  }

  /** Closes the connections not in use, as each holds on to the memory of all that it has done. */
  async rest(): Promise<void> {
    while (this.pool.idleCount > this.pool.waitingCount) (await this.pool.connect()).release(true);
  }

  async close(): Promise<void> {
    await this.lifeline.end();
    await this.orm.destroy();
  }

  private async run<Row>(on: pg.Pool | pg.PoolClient, text: string, values?: unknown[]) {
    if (!statementNames.has(text)) statementNames.set(text, `s${statementNames.size}`);
    const query = on.query({ name: statementNames.get(text), text, values });
    return (await query.catch(this.noteFailure)).rows as Row[];
  }

  private readonly noteFailure = (error: unknown): never => {
    if ((error as pg.DatabaseError).code === DISK_FULL) this.diskFullAt = performance.now();
    throw error;
  };
}

// SQLSTATE classes: connection, transaction rollback, resources, operator intervention, system.
const OUTAGE_STATES = /^(08|40|53|57|58|25006|25P03)/;

const LOST_CONNECTION =
  /^(Connection terminated|timeout e|Client (has encountered|was closed)|Cannot use a pool|Driver not)/;

/** True when the same request may work later, as opposed to a bug or bad input. */
export function isOutage(error: unknown): boolean {
  const cause = (error as { driverError?: unknown } | undefined)?.driverError ?? error;
  if (cause instanceof pg.DatabaseError) return OUTAGE_STATES.test(cause.code ?? '');
  if (cause instanceof AggregateError) return cause.errors.some(isOutage);
  // pg reports a lost or slow connection as a system error, or as plain text.
  return cause instanceof Error && ('syscall' in cause || LOST_CONNECTION.test(cause.message));
}
