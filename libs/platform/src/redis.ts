import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { SECOND } from '#domain';

/** The braces keep every key in one Redis Cluster slot, which flows need. */
export const PREFIX = '{stillwell}';

const retryStrategy = (tries: number) => Math.min(100 * tries, SECOND);

// The socket's timeout gives up on a server that has vanished without closing the connection.
const ROLES = {
  // Whoever adds a job has something better to do than wait for Redis.
  producer: { enableOfflineQueue: false, commandTimeout: 5 * SECOND, socketTimeout: 5 * SECOND },
  // A worker asks for its next job with a command that blocks for up to 10 s.
  worker: { enableOfflineQueue: true, maxRetriesPerRequest: null, socketTimeout: 15 * SECOND },
} satisfies Record<string, RedisOptions>;

/** `?cluster` marks a node of a Redis Cluster, and `?cluster=b:6379,c:6379` names others to ask. */
export function connectRedis(text: string, role: keyof typeof ROLES): Redis | Cluster {
  const url = new URL(text);
  const others = url.searchParams.get('cluster');
  if (others === null) return new Redis(text, { ...ROLES[role], retryStrategy });

  const { enableOfflineQueue, ...options } = ROLES[role];
  const nodes = [url.host, ...others.split(',').filter(Boolean)].map((host) => `redis://${host}`);
  const isSecure = url.protocol === 'rediss:';
  return new Cluster(nodes, {
    enableOfflineQueue,
    clusterRetryStrategy: retryStrategy,
    // A node that vanishes sends no redirection to the one that has taken its place.
    slotsRefreshInterval: 5 * SECOND,
    // A certificate is for a name, so the name must not be swapped for its address.
    ...(isSecure && { dnsLookup: (name, found) => found(null, name) }),
    redisOptions: {
      ...options,
      username: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
      tls: isSecure ? {} : undefined,
    },
  });
}
