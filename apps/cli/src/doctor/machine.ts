// What `up` needs of this machine.
import { existsSync, statSync, statfsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '#domain/light';
import { environmentSchema } from '#platform';
import { serverFile, tokenFile } from '../data-dir.js';
import { COMMAND_SETTINGS } from '../settings.js';
import { chooseAddress } from '../up/address.js';
import { checkOwnership } from '../up/data.js';
import { installCommand } from '../up/install.js';
import { clusterVersion, loginFile } from '../up/postgres.js';
import { OLDEST_POSTGRES, findPostgres, findRedis } from '../up/programs.js';
import { type Finding, found, ok, problem, warning } from './finding.js';

const GB = 1e9;
/** Postgres's own log may grow to 4 GB between checkpoints. */
const LOW_BYTES = 5 * GB;
const FULL_BYTES = 0.2 * GB;

export function checkSettings(): Finding[] {
  const given = Object.entries(process.env).filter(([, value]) => value);
  const issues = environmentSchema.partial().safeParse(Object.fromEntries(given)).error?.issues;
  const known = { ...environmentSchema.shape, ...COMMAND_SETTINGS };
  const unknown = given.filter(([name]) => name.startsWith('STILLWELL_') && !(name in known));
  return found(
    [
      ...(issues ?? []).map(({ path, message }) =>
        problem(`${path.join('.')}: ${message}`, 'Correct it, or unset it.'),
      ),
      ...unknown.map(([name]) =>
        warning(
          `${name} is not a setting`,
          'Check its spelling in docs/reference/configuration.md.',
        ),
      ),
    ],
    'all valid',
  );
}

export function checkDataDir(data: string): Finding[] {
  let nearest = data;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a directory`);
    checkOwnership(nearest);
  } catch (error) {
    const fix = 'Run Stillwell as its owner, or choose another --data.';
    return [problem(`cannot keep data in ${data}: ${messageOf(error)}`, fix)];
  }

  const { bavail, bsize } = statfsSync(nearest);
  const free = `${((bavail * bsize) / GB).toFixed(1)} GB free`;
  const exposed = [tokenFile(data), serverFile(data), loginFile(data)].filter(
    (path) => (statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077,
  );
  return found(
    [
      bavail * bsize < LOW_BYTES &&
        (bavail * bsize < FULL_BYTES ? problem : warning)(
          `the disk of ${data} has only ${free}`,
          'Make room, or keep less with "stillwell retention".',
        ),
      ...exposed.map((path) =>
        problem(`${path} holds a secret, and is open to other users`, `chmod 600 ${path}`),
      ),
      clusterVersion(data) !== undefined &&
        !existsSync(loginFile(data)) &&
        problem(
          `${loginFile(data)} is missing. It holds the password of ${join(data, 'postgres')}`,
          'Put it back, or restore a backup to a new --data directory.',
        ),
    ],
    `${data}${nearest === data ? '' : ' will be created'}, ${free}`,
  );
}

export function checkPostgresProgram(data: string): Finding[] {
  const major = clusterVersion(data);
  const directory = findPostgres(major);
  if (directory) return [ok(`installed in ${directory}`)];
  const wanted = major ? `${major}, which wrote the data,` : `${OLDEST_POSTGRES} or newer`;
  const command = installCommand({ postgres: major ?? 'any', redis: false });
  return [problem(`Postgres ${wanted} is not installed`, command)];
}

export function checkRedisProgram(): Finding[] {
  const path = findRedis();
  return [
    path
      ? ok(`installed as ${path}`)
      : problem('Redis is not installed', installCommand({ redis: true })),
  ];
}

export async function checkPort(): Promise<Finding[]> {
  try {
    const { url } = await chooseAddress();
    return [ok(`${url} is free`)];
  } catch (error) {
    return [problem(messageOf(error), 'Set STILLWELL_PORT or STILLWELL_HOST.')];
  }
}
