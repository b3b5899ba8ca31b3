// Stillwell without its supervisor, so that a drill decides when each process comes back.
import { execFile } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { chmod, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { Redis } from 'ioredis';
import { SERVICES, type ServiceName } from '#domain';
import { Child, type OnLine } from '../../apps/cli/src/up/child.js';
import { freePort } from '../../apps/cli/src/up/ports.js';
import { preparePostgres } from '../../apps/cli/src/up/postgres.js';
import { prepareRedis } from '../../apps/cli/src/up/redis.js';
import { Api, until } from '../support/api.js';
import { cleanEnvironment } from '../support/stillwell.js';
import { Member } from './member.js';

export const run = (command: string, ...args: (string | number)[]) =>
  promisify(execFile)(command, args.map(String));

/** Set by run.sh. `npm test` runs only the quick drills. */
export const IS_FULL = Boolean(process.env.DRILLS);
/** Whether we have network and mount namespaces to ourselves. */
export const IS_ISOLATED = process.env.DRILLS === 'isolated';
export const SEED = process.env.SEED ?? '20270104';
export const TOKEN = 'drill-token-0123456789abcdef';

export const logAs =
  (name: string): OnLine =>
  (line) => {
    if (process.env.DRILL_LOG)
      appendFileSync(process.env.DRILL_LOG, `${new Date().toISOString()} ${name}: ${line}\n`);
  };

/** A new directory that the servers' own users may enter. */
export async function scratchDirectory(): Promise<string> {
  const path = await mkdtemp(join(tmpdir(), 'stillwell-drill-'));
  await chmod(path, 0o711);
  return path;
}

/** It runs here, unless a host is given. */
export function serviceMember(
  name: ServiceName,
  settings: object,
  { address = '', launcher = [] as string[] } = {},
) {
  const [command, ...args] = [...launcher, process.execPath, `dist/apps/${name}/src/main.js`];
  const env = { ...cleanEnvironment(), STILLWELL_TOKEN: TOKEN, ...settings };
  const started = new WeakSet<Child>();
  const launch = async () => {
    const onLine: OnLine = (line, stream) => {
      if (line.includes('"msg":"Started"')) started.add(child);
      logAs(`${name}${address && '@'}${address}`)(line, stream);
    };
    const child = new Child({ name, command, args, options: { env, cwd: resolve() }, onLine });
    return child;
  };
  return new Member(name, launch, (child) => started.has(child));
}

type RedisCommand = [name: string, ...args: (string | number)[]];

export function tellRedis(url: string, ...[name, ...args]: RedisCommand) {
  const client = new Redis(url);
  return client.call(name, ...args).finally(() => client.disconnect());
}

export type System = Awaited<ReturnType<typeof startSystem>>;

/** Postgres and Redis keep their files in `disk`, if that is given. */
export async function startSystem(disk?: string) {
  const data = disk ?? (await scratchDirectory());
  const notify = console.error;
  const [postgres, redis] = await Promise.all([
    preparePostgres({ data, onLine: logAs('postgres'), notify }),
    prepareRedis({ data, onLine: logAs('redis'), notify }),
  ]);
  const port = await freePort();
  const settings = {
    DATABASE_URL: postgres.url,
    REDIS_URL: redis.url,
    STILLWELL_PORT: String(port),
    STILLWELL_WEBHOOK_ALLOW: '127.0.0.1',
    STILLWELL_AUTO_RANK: 'false',
  };
  const servers = {
    postgres: new Member('postgres', () => postgres.start()),
    redis: new Member('redis', () => redis.start()),
  };
  const services = SERVICES.map((name) => serviceMember(name, settings));
  const [ingestApi, mapWorker, reduceWorker, alerts] = services;
  const api = new Api({ url: `http://127.0.0.1:${port}`, token: TOKEN, databaseUrl: postgres.url });

  async function startAll(): Promise<void> {
    for (const group of [Object.values(servers), services])
      await Promise.all(group.map((member) => member.start()));
    await until('readiness', () => api.get('/readyz'));
  }

  async function stop(): Promise<void> {
    for (const group of [services, Object.values(servers)])
      await Promise.all(group.map((member) => member.stop()));
    if (!disk) await rm(data, { recursive: true });
  }

  await startAll();
  return {
    ...servers,
    ingestApi,
    mapWorker,
    reduceWorker,
    alerts,
    services,
    api,
    startAll,
    stop,
    /** One more process of a service, not yet started. */
    another: (name: ServiceName) => serviceMember(name, settings),

    tellRedis: (...command: RedisCommand) => tellRedis(redis.url, ...command),
  };
}
