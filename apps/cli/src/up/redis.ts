import { join } from 'node:path';
import { Child } from './child.js';
import { requireRedis } from './install.js';
import { freePort, LOOPBACK } from './ports.js';
import { pingRedis } from './probes.js';
import { newSecret } from './secrets.js';
import { createServerHome } from './server-home.js';
import { type Server, serverEnvironment, type ServerOptions, waitUntilServing } from './server.js';

/** Finds Redis and picks its port and password. The caller must own the data directory. */
export async function prepareRedis(options: ServerOptions): Promise<Server> {
  const command = await requireRedis(options.notify);
  const home = createServerHome(join(options.data, 'redis'), 'redis');
  const port = await freePort();
  const password = newSecret();
  const url = `redis://:${password}@${LOOPBACK}:${port}`;
  const settings = [
    `bind ${LOOPBACK}`,
    `port ${port}`,
    `requirepass ${password}`,
    'appendonly yes',
    'save ""',
    // BullMQ cannot work with keys that vanish.
    'maxmemory-policy noeviction',
  ];

  async function start(): Promise<Child> {
    const redis = new Child({
      name: 'redis',
      command,
      args: ['-'],
      input: `${settings.join('\n')}\n`,
      options: { ...home.account, argv0: 'redis-server', cwd: home.path, env: serverEnvironment() },
      onLine: options.onLine,
    });
    if (await waitUntilServing(redis, () => pingRedis(url), options.signal)) return redis;

    const lastWords = [...redis.output.stdout, ...redis.output.stderr].slice(-2);
    const reason = lastWords.map((line) => line.replace(/^\d+:\w .*? [#*] /, '')).join('; ');
    const remedy = /append only|AOF|RDB/i.test(reason)
      ? ` (${home.path} holds only work in flight, and may be deleted)`
      : '';
    throw new Error(`${await redis.ended}: ${reason}${remedy}`);
  }

  return { url, start };
}
