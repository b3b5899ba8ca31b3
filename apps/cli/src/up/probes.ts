import { Redis } from 'ioredis';
import pg from 'pg';
import type { Sql } from '#storage';

const TIMEOUT_MS = 10_000;

const SCHEMES = { DATABASE_URL: ['postgres', 'postgresql'], REDIS_URL: ['redis', 'rediss'] };

/** Names the server that a setting points at, without its password. */
export function placeOf(setting: keyof typeof SCHEMES, text: string): string {
  const schemes = SCHEMES[setting];
  if (!URL.canParse(text) || !schemes.some((scheme) => text.startsWith(`${scheme}://`))) {
    throw new Error(`${setting} must be a ${schemes[0]}:// URL.`);
  }
  const { host, pathname } = new URL(text);
  return `${setting} (${host}${pathname})`;
}

/** Runs `use` on a connection of its own. */
export async function withPostgres<T>(
  url: string,
  use: (client: pg.Client) => Promise<T>,
): Promise<T> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: TIMEOUT_MS });
  // A lost connection also rejects the query under way.
  client.on('error', () => {});
  try {
    await client.connect();
    return await use(client);
  } finally {
    await client.end();
  }
}

export type Queries = Pick<Sql, 'query'>;

export const sqlOf = (client: pg.Client): Queries => ({
  query: async <Row>(text: string, values?: unknown[]) =>
    (await client.query(text, values)).rows as Row[],
});

export async function pingPostgres(url: string): Promise<void> {
  await withPostgres(url, (client) => client.query('SELECT 1'));
}

export async function withRedis<T>(url: string, use: (redis: Redis) => Promise<T>): Promise<T> {
  const redis = new Redis(url, {
    lazyConnect: true,
    retryStrategy: null,
    enableReadyCheck: false,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
    disconnectTimeout: 0,
  });
  // The rejection says only that the connection closed; the event says why.
  let cause: unknown;
  redis.on('error', (error) => (cause ??= error));
  try {
    await redis.connect();
    return await use(redis);
  } catch (error) {
    throw cause ?? error;
  } finally {
    redis.disconnect();
  }
}

export async function pingRedis(url: string): Promise<void> {
  await withRedis(url, (redis) => redis.ping());
}
