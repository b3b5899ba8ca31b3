import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { restWhenIdle } from '#platform/light';
import {
  defaultDataDir,
  logFile,
  readToken,
  serverFile,
  type ServerRecord,
  tokenFile,
} from '../data-dir.js';
import { chooseAddress } from './address.js';
import { createDataDir } from './data.js';
import { lockDataDir } from './lock.js';
import { Log } from './log.js';
import { preparePostgres } from './postgres.js';
import { pingPostgres, pingRedis, placeOf } from './probes.js';
import { prepareRedis } from './redis.js';
import { newSecret, writePrivate } from './secrets.js';
import { service, serviceProcesses, waitUntilReady } from './services.js';
import { onStopRequest } from './stop-requests.js';
import { Supervisor } from './supervisor.js';
import { firstSignInUrl, welcomeJson, welcomeText } from './welcome.js';

export interface UpOptions {
  data?: string;
  port?: number;
  mapWorkers?: number;
  json?: boolean;
}

interface Context {
  data: string;
  log: Log;
  notify: (message: string) => void;
  supervisor: Supervisor;
  signal: AbortSignal;
}

const SERVERS = {
  postgres: {
    setting: 'DATABASE_URL',
    prepare: preparePostgres,
    ping: pingPostgres,
  },
  redis: { setting: 'REDIS_URL', prepare: prepareRedis, ping: pingRedis },
} as const;

/** Runs all of Stillwell until it is asked to stop. However it returns, nothing is left running. */
export async function up(options: UpOptions): Promise<void> {
  if (process.platform === 'win32') {
    throw new Error('On Windows, run Stillwell under WSL or with docker compose.');
  }
  const data = resolve(options.data ?? defaultDataDir());
  createDataDir(data);
  const unlock = await lockDataDir(data);
  try {
    await supervise(data, options);
  } finally {
    rmSync(serverFile(data), { force: true });
    unlock();
  }
}

async function supervise(data: string, options: UpOptions): Promise<void> {
  const log = new Log(logFile(data));
  const notify = (message: string) => log.notify(message);
  const stopping = new AbortController();
  const { signal } = stopping;
  const stopped = once(signal, 'abort');
  const supervisor = new Supervisor(signal, notify);
  const stopListening = onStopRequest(() => stopping.abort());
  try {
    await startAll({ data, log, notify, supervisor, signal }, options);
    restWhenIdle();
    await stopped;
    notify('Stopping.');
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    stopping.abort();
    log.mute();
    // The services need their servers to finish what they hold.
    await supervisor.stop((name) => !(name in SERVERS));
    await supervisor.stop((name) => name in SERVERS);
    log.close();
    stopListening();
  }
}

async function startAll(context: Context, options: UpOptions): Promise<void> {
  const { data, log, notify, supervisor, signal } = context;
  const processes = serviceProcesses(options.mapWorkers);
  const { port, url } = await chooseAddress(options.port);
  const databaseUrl = await provideServer('postgres', context);
  const redisUrl = await provideServer('redis', context);
  const token = process.env.STILLWELL_TOKEN || keepToken(data);
  const generatedToken = process.env.STILLWELL_TOKEN ? undefined : token;

  const env = {
    ...process.env,
    DATABASE_URL: databaseUrl,
    REDIS_URL: redisUrl,
    STILLWELL_PORT: String(port),
    STILLWELL_TOKEN: token,
  };
  for (const [name, kind] of processes)
    await supervisor.start(name, service(kind, env, log.from(name), name));

  const saveRecord = () => {
    const record: ServerRecord = { url, databaseUrl, redisUrl, pids: supervisor.pids };
    writePrivate(serverFile(data), `${JSON.stringify(record, null, 2)}\n`);
  };
  saveRecord();
  await waitUntilReady(url, supervisor, notify, signal);
  supervisor.keepRunning(() => {
    try {
      saveRecord();
    } catch (error) {
      notify(`Cannot update ${serverFile(data)}: ${(error as Error).message}`);
    }
  });

  const signInUrl = await firstSignInUrl(url, token).catch((error: Error) => {
    notify(`Cannot make a sign-in link: ${error.message}`);
    return undefined;
  });
  const welcome = { url, data, logFile: log.path, generatedToken, signInUrl };
  console.log(options.json ? welcomeJson(welcome) : welcomeText(welcome));
}

/** The URL of the user's own server, once it has answered, or else of a private one. */
async function provideServer(name: keyof typeof SERVERS, context: Context): Promise<string> {
  const { setting, prepare, ping } = SERVERS[name];
  const given = process.env[setting];
  if (!given) {
    const server = await prepare({ ...context, onLine: context.log.from(name) });
    await context.supervisor.start(name, server);
    return server.url;
  }

  const place = placeOf(setting, given);
  // The services would wait for an absent server, which is right later on but not for a typo.
  await ping(given).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`Cannot use ${place}: ${cause.message || cause.code}`, { cause });
  });
  return given;
}

function keepToken(data: string): string {
  const token = readToken(data) ?? newSecret();
  writePrivate(tokenFile(data), `${token}\n`);
  return token;
}
