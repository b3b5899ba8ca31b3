import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { DEFAULT_PORT, type ServiceName } from '#domain/light';

export type ProcessName =
  'supervisor' | ServiceName | `map-worker-${number}` | 'postgres' | 'redis';

/** What `stillwell up` keeps in server.json while it runs. */
export interface ServerRecord {
  url: string;
  databaseUrl: string;
  redisUrl: string;
  /** Postgres and Redis appear only when they are private. */
  pids: Partial<Record<ProcessName, number>>;
}

export const serverFile = (data: string): string => join(data, 'server.json');
export const logFile = (data: string): string => join(data, 'stillwell.log');
export const tokenFile = (data: string): string => join(data, 'token');

export function defaultDataDir(): string {
  const { STILLWELL_DATA, XDG_DATA_HOME } = process.env;
  if (STILLWELL_DATA) return resolve(STILLWELL_DATA);
  if (process.getuid?.() === 0) return '/var/lib/stillwell';
  if (process.platform === 'darwin') {
    return join(homedir(), 'Library', 'Application Support', 'stillwell');
  }
  return join(XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'stillwell');
}

/** The server that a command should talk to, and the token to show it. */
export function findServer(data = defaultDataDir()): { url: string; token: string | undefined } {
  const { STILLWELL_URL, STILLWELL_TOKEN } = process.env;
  const given = STILLWELL_URL?.replace(/\/+$/, '');
  if (given && STILLWELL_TOKEN) return { url: given, token: STILLWELL_TOKEN };

  const local = readServerRecord(data)?.url;
  const url = given || local || `http://127.0.0.1:${DEFAULT_PORT}`;
  const isLocal = local !== undefined && isSameServer(url, local);
  return {
    url,
    token: STILLWELL_TOKEN || readLogins()[url] || (isLocal ? readToken(data) : undefined),
  };
}

const loginsFile = () =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'stillwell', 'logins.json');

/** The sessions that `stillwell login` keeps. They go by server, so that none is shown to another. */
export function readLogins(): Record<string, string | undefined> {
  return JSON.parse(readIfPresent(loginsFile()) ?? '{}') as Record<string, string>;
}

export function saveLogin(url: string, token: string | undefined): void {
  mkdirSync(dirname(loginsFile()), { recursive: true, mode: 0o700 });
  writeFileSync(loginsFile(), JSON.stringify({ ...readLogins(), [url]: token }), { mode: 0o600 });
}

export function readServerRecord(data: string): ServerRecord | undefined {
  const text = readIfPresent(serverFile(data));
  return text ? (JSON.parse(text) as ServerRecord) : undefined;
}

/** The token that `stillwell up` generated, if it did. */
export function readToken(data: string): string | undefined {
  return readIfPresent(tokenFile(data))?.trim() || undefined;
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

function isSameServer(a: string, b: string): boolean {
  const address = (url: string) =>
    new URL(url).href.replace(/\/\/localhost(?=[:/])/, '//127.0.0.1');
  return URL.canParse(a) && address(a) === address(b);
}
