import { messageOf } from '#domain/light';
import { formatVersionOf } from '#storage/light';
import { createDataDir } from '../up/data.js';
import { lockDataDir, runningServer } from '../up/lock.js';
import { clusterVersion, preparePostgres } from '../up/postgres.js';
import { placeOf, sqlOf, withPostgres } from '../up/probes.js';
import { note } from '../output.js';

export interface Reached {
  url: string;
  /** Where it is, without its password. */
  place: string;
}

/**
 * Runs `use` on the database that `up` would take: DATABASE_URL, or else the data directory's, whose
 * Postgres is started for the purpose if Stillwell is stopped.
 */
export async function withDatabase<T>(
  data: string,
  ifAbsent: 'create' | 'refuse',
  use: (database: Reached) => Promise<T>,
): Promise<T> {
  const given = process.env.DATABASE_URL;
  if (given) return use({ url: given, place: placeOf('DATABASE_URL', given) });
  const running = await runningServer(data);
  if (running) return use({ url: running.databaseUrl, place: data });

  if (ifAbsent === 'refuse' && !clusterVersion(data)) {
    throw new Error(
      `${data} holds no database. Run this on the server's machine, with its --data or DATABASE_URL.`,
    );
  }
  createDataDir(data);
  const unlock = await lockDataDir(data);
  try {
    const server = await preparePostgres({ data, onLine: () => {}, notify: note });
    const postgres = await server.start();
    return await use({ url: server.url, place: data }).finally(() => postgres.stop());
  } finally {
    unlock();
  }
}

export interface Contents {
  postgresVersion: number;
  /** 0 unless it is Stillwell's. */
  format: number;
  tables: number;
  /** Connections from Stillwell's services. */
  connections: number;
}

export function inspect({ url, place }: Reached): Promise<Contents> {
  return withPostgres(url, async (client) => {
    const { rows } = await client.query<Omit<Contents, 'format'>>(
      `SELECT current_setting('server_version_num')::int4 / 10000 AS "postgresVersion",
         (SELECT count(*)::int4 FROM pg_stat_user_tables) AS tables,
         (SELECT count(*)::int4 FROM pg_stat_activity
          WHERE datname = current_database() AND application_name = 'stillwell') AS connections`,
    );
    return { ...rows[0], format: await formatVersionOf(sqlOf(client)) };
  }).catch((cause: unknown) => {
    throw new Error(`cannot open the database in ${place}: ${messageOf(cause)}`, { cause });
  });
}
