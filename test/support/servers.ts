import { randomBytes } from 'node:crypto';
import { inject } from 'vitest';
import { withPostgres } from '../../apps/cli/src/up/probes.js';

declare module 'vitest' {
  interface ProvidedContext {
    postgresUrl: string;
  }
}

export interface TestDatabase {
  url: string;
  /** Also ends any connection that is still open. */
  drop(this: void): Promise<void>;
}

/** A new, empty database on the test run's Postgres. */
export async function createDatabase(): Promise<TestDatabase> {
  const serverUrl = inject('postgresUrl');
  const run = async (sql: string) => {
    await withPostgres(serverUrl, (client) => client.query(sql));
  };

  const name = `test_${randomBytes(8).toString('hex')}`;
  await run(`CREATE DATABASE ${name}`);
  return {
    url: new URL(name, serverUrl).href,
    drop: () => run(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`),
  };
}
