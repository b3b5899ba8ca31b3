import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';

export const OLDEST_POSTGRES = 14;

const HOMEBREW_PREFIXES = ['/opt/homebrew', '/usr/local', '/home/linuxbrew/.linuxbrew'];

/** The first executable of that name on PATH, or else in the other directories. */
export function findProgram(name: string, others: string[] = []): string | undefined {
  return [...pathDirectories(), ...others].map((path) => join(path, name)).find(isExecutable);
}

/** The directory of Postgres's programs that has this one: of the given major version, or of any we support. */
export function findPostgres(major?: number, program = 'initdb'): string | undefined {
  const directories = [
    ...pathDirectories(),
    // Debian, Red Hat and Homebrew all keep their versioned installations off PATH.
    ...versionedBins('/usr/lib/postgresql', /^\d+$/),
    ...versionedBins('/usr', /^pgsql-\d+$/),
    ...homebrewPrefixes().flatMap((prefix) =>
      versionedBins(join(prefix, 'opt'), /^postgresql(@\d+)?$/),
    ),
  ];
  return directories
    .map((directory) => join(directory, program))
    .filter(isExecutable)
    .map((path) => dirname(realpathSync(path)))
    .find((directory) => {
      const found = majorVersion(join(directory, program));
      return major === undefined ? found >= OLDEST_POSTGRES : found === major;
    });
}

/**
 * A program that is a Redis server when started under the name `redis-server`. That includes
 * redis-check-rdb, which is the same binary, and which Debian ships without a system service.
 */
export function findRedis(): string | undefined {
  const homebrew = homebrewPrefixes().flatMap((prefix) =>
    versionedBins(join(prefix, 'opt'), /^(redis|valkey)(@[\d.]+)?$/),
  );
  return ['redis-server', 'valkey-server', 'redis-check-rdb']
    .map((name) => findProgram(name, homebrew))
    .find(Boolean);
}

function pathDirectories(): string[] {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((directory) => resolve(directory));
}

function homebrewPrefixes(): string[] {
  const { HOMEBREW_PREFIX } = process.env;
  return HOMEBREW_PREFIX ? [HOMEBREW_PREFIX] : HOMEBREW_PREFIXES;
}

/** Newest first. */
function versionedBins(parent: string, pattern: RegExp): string[] {
  if (!existsSync(parent)) return [];
  return readdirSync(parent)
    .filter((name) => pattern.test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name, 'bin'));
}

function majorVersion(program: string): number {
  const { stdout } = spawnSync(program, ['--version'], { cwd: '/', encoding: 'utf8' });
  return Number(/\(PostgreSQL\) (\d+)/.exec(stdout)?.[1]);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
