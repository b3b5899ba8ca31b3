import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { type ProcessName, readServerRecord, readToken } from '../../apps/cli/src/data-dir.js';
import { freePort } from '../../apps/cli/src/up/ports.js';

/** The built command. `npm test` builds it first; a bare `vitest` does not. */
export const BIN = resolve('dist/apps/cli/src/main.js');

export interface Stillwell {
  url: string;
  token: string;
  data: string;
  databaseUrl: string;
  redisUrl: string;
  /** As printed, while there is no admin account. */
  signInUrl: string | null;
  /** The current pid, which changes after a restart. */
  pid(this: void, name: ProcessName): number;
  /** Waits for `up` to end, and removes the data directory unless the caller gave it. */
  stop(this: void): Promise<void>;
}

/** Our environment without the settings that could point a test at a developer's own servers. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  const isSetting = /^(STILLWELL_|DATABASE_URL$|REDIS_URL$|npm_)/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isSetting.test(name)));
}

/** Runs `stillwell up` on a free port. Rejects with its error output if it cannot start. */
export async function startStillwell(
  options: { env?: Record<string, string>; data?: string } = {},
): Promise<Stillwell> {
  const data = options.data ?? (await mkdtemp(join(tmpdir(), 'stillwell-test-')));
  const env = { ...cleanEnvironment(), STILLWELL_PORT: String(await freePort()), ...options.env };
  const up = spawn(process.execPath, [BIN, 'up', '--data', data, '--json'], {
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const errors = text(up.stderr);
  const closed = once(up, 'close');

  // A test that fails before it can stop the server must not leave it running.
  const terminate = () => up.kill();
  process.once('exit', terminate);
  async function stop(): Promise<void> {
    process.off('exit', terminate);
    terminate();
    await closed;
    if (!options.data) await rm(data, { recursive: true, force: true, maxRetries: 10 });
  }

  const welcomed = once(createInterface({ input: up.stdout }), 'line');
  const isReady = await Promise.race([welcomed.then(() => true), closed.then(() => false)]);
  const record = isReady ? readServerRecord(data) : undefined;
  const token = options.env?.STILLWELL_TOKEN || readToken(data);
  if (!record || !token) {
    await stop();
    throw new Error(`stillwell up exited with code ${up.exitCode}: ${await errors}`);
  }

  function pid(name: ProcessName): number {
    const found = readServerRecord(data)?.pids[name];
    if (found === undefined) throw new Error(`server.json has no pid for ${name}`);
    return found;
  }

  const { url, databaseUrl, redisUrl } = record;
  const { signInUrl } = JSON.parse((await welcomed)[0]);
  return { url, signInUrl, token, data, databaseUrl, redisUrl, pid, stop };
}
