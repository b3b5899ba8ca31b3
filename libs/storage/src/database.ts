import pg from 'pg';
import { DataSource } from 'typeorm';
import { ENTITIES } from './entities.js';
import { MIGRATIONS } from './migrations/index.js';
import { type Sql, lock } from './sql.js';

/** NOTIFY channels. A notification only wakes a listener early: each also polls. */
export type Signal = 'log' | 'rules' | 'run_finished' | 'outbox' | 'deliveries' | 'streams';

const CONNECT_TIMEOUT_MS = 4000;
const RELISTEN_MS = 1000;
const statementNames = new Map<string, string>();

async function run<Row>(on: pg.Pool | pg.PoolClient, text: string, values?: unknown[]) {
  if (!statementNames.has(text)) statementNames.set(text, `s${statementNames.size}`);
  const result = await on.query({ name: statementNames.get(text), text, values });
  return result.rows as Row[];
}

/** TypeORM serves entities and migrations; hot paths run SQL on the same pool. */
export class Database implements Sql {
  private readonly pool: pg.Pool;
  private readonly listeners = new Set<pg.Client>();
  private closed = false;

  private constructor(
    readonly orm: DataSource,
    private readonly url: string,
  ) {
    this.pool = (orm.driver as unknown as { master: pg.Pool }).master;
    // A broken connection also fails its query. Unheard, the event would end the process.
    this.pool.on('acquire', (client) => {
      if (client.listenerCount('error') < 2) client.on('error', () => {});
    });
  }

  /** Connects and migrates. Of several processes starting at once, one migrates and the rest wait. */
  static async open(url: string): Promise<Database> {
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
        idleTimeoutMillis: 60_000,
        keepAlive: true,
        keepAliveInitialDelayMillis: 10_000,
        // A plan made while a table was tiny is kept after it has grown, so none may count on that.
        options: '-c enable_seqscan=off -c jit=off',
      },
    });
    const db = new Database(await orm.initialize(), url);
    try {
      await db.transaction(async (tx) => {
        await tx.query('SET LOCAL idle_in_transaction_session_timeout = 0');
        await lock(tx, 'migrate');
        await orm.runMigrations();
      });
    } catch (error) {
      await db.close();
      throw error;
    }
    return db;
  }

  query<Row = void>(text: string, values?: unknown[]): Promise<Row[]> {
    return run(this.pool, text, values);
  }

  async transaction<T>(work: (tx: Sql) => Promise<T>): Promise<T> {
    const client = await this.pool.connect();
    try {
      // A frozen or cut-off process must not keep its locks.
      await client.query(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = '30s'`);
      const result = await work({ query: (text, values) => run(client, text, values) });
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
  listen(signals: Signal[], wake: (signal: Signal, payload: string) => void): void {
    if (this.closed) return;
    const client = new pg.Client({ connectionString: this.url, keepAlive: true });
    this.listeners.add(client);
    const reconnect = () => {
      if (!this.listeners.delete(client)) return;
      void client.end();
      setTimeout(() => this.listen(signals, wake), RELISTEN_MS).unref();
    };
    client.on('error', reconnect);
    client.on('notification', ({ channel, payload }) => wake(channel as Signal, payload ?? ''));
    client
      .connect()
      .then(() => client.query(signals.map((signal) => `LISTEN ${signal}`).join(';')))
      .catch(reconnect);
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.listeners].map((client) => client.end()));
    await this.orm.destroy();
  }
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
