import { createReadStream, existsSync, fstatSync, openSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { isatty } from 'node:tty';
import { messageOf } from '#domain/light';
import { FORMAT_VERSION } from '#storage/light';
import { defaultDataDir, logFile } from '../data-dir.js';
import type { CommonOptions } from '../options.js';
import { fileError, printable, show } from '../output.js';
import { runningServer } from '../up/lock.js';
import { clusterVersion } from '../up/postgres.js';
import { type Contents, inspect, withDatabase } from './database.js';
import { BrokenSeal, unsealed } from './seal.js';
import { PostgresTools } from './tools.js';

type Options = CommonOptions & { overwrite?: boolean };

const STDIN = 0;

// Some other programs' archives hold a COMMIT. It fails for as long as these two rows are there.
const BEGIN = `
BEGIN;
CREATE TEMP TABLE unfinished_restore (one int4 UNIQUE DEFERRABLE INITIALLY DEFERRED);
INSERT INTO unfinished_restore VALUES (1), (1);
`;

const EMPTY_THE_DATABASE = `
DO $$ DECLARE one name; BEGIN
  FOR one IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)' LOOP
    EXECUTE format('DROP SCHEMA %I CASCADE', one);
  END LOOP;
END $$;
CREATE SCHEMA public;
GRANT USAGE ON SCHEMA public TO PUBLIC;
`;

const CHECK_AND_COMMIT = `
RESET search_path;
DO $$ BEGIN
  IF to_regclass('write_log') IS NULL THEN
    RAISE 'it is not a backup of Stillwell';
  ELSIF (SELECT count(*) FROM migrations) > ${FORMAT_VERSION} THEN
    RAISE 'a newer Stillwell made it. Upgrade this one first';
  END IF;
END $$;
DELETE FROM unfinished_restore;
ANALYZE;
COMMIT;
`;

export async function restore(file: string, options: Options) {
  const archive = openArchive(file);
  const data = resolve(options.data ?? defaultDataDir());
  const target = await withDatabase(data, 'create', async (database) => {
    const contents = await inspect(database);
    refuseToHarm(contents, database.place, options);
    const tools = new PostgresTools(database.url, contents.postgresVersion);
    const complaint = await load(tools, archive, contents.tables > 0, () => forgetJobs(data));
    if (complaint) throw new Error(`cannot restore ${file}: ${complaint}. Nothing was changed.`);
    return database.place;
  });
  show(
    options,
    { file, target },
    () =>
      `${printable(`Restored ${file} to ${target}.`)}\n` +
      'Once started, it will alert the subscribers and run the connectors that the backup names.',
  );
}

function openArchive(file: string): Readable {
  if (file === '-' && isatty(STDIN)) throw new Error('pipe a backup in, or name a file.');
  try {
    const descriptor = file === '-' ? STDIN : openSync(file, 'r');
    if (fstatSync(descriptor).isDirectory()) throw Object.assign(new Error(), { code: 'EISDIR' });
    return file === '-' ? process.stdin : createReadStream(file, { fd: descriptor });
  } catch (error) {
    throw fileError(file, error);
  }
}

/** Whether `up` has run there. Any other directory's files are somebody else's. */
const isInUse = (data: string) => existsSync(logFile(data));

function refuseToHarm(
  { tables, format, connections }: Contents,
  place: string,
  { data, overwrite }: Options,
): void {
  if (connections > 0) throw new Error(`Stillwell is running on ${place}. Stop it first.`);
  if (tables === 0) return;
  if (!format) throw new Error(`${place} holds another program's tables. Use an empty database.`);
  const isElsewhere = Boolean(process.env.DATABASE_URL);
  if (isElsewhere && data && (!isInUse(data) || clusterVersion(data))) {
    throw new Error(
      `${place} holds data, and would be replaced rather than ${data}. ` +
        'Unset DATABASE_URL to restore to that directory, or else leave out --data.',
    );
  }
  if (!overwrite) {
    throw new Error(
      `${place} holds data already. Restore to ${isElsewhere ? 'an empty database' : 'a new --data directory'}, ` +
        'or give --overwrite to delete all that is there.',
    );
  }
}

/** Runs will be numbered from where the backup left off, and old jobs would pass for theirs. */
async function forgetJobs(data: string): Promise<void> {
  const { REDIS_URL } = process.env;
  if (REDIS_URL) {
    const { eraseQueues } = await import('#platform');
    await eraseQueues(REDIS_URL).catch((cause: unknown) => {
      throw new Error(`cannot clear the queues at REDIS_URL: ${messageOf(cause)}`, { cause });
    });
  } else if (isInUse(data) && !(await runningServer(data))) {
    rmSync(join(data, 'redis'), { recursive: true, force: true });
  }
}

/**
 * Deleting and loading are one transaction, which pg_restore alone cannot offer. Only a whole and
 * sound archive is followed by COMMIT. Returns what went wrong, if anything.
 */
async function load(
  tools: PostgresTools,
  archive: Readable,
  isFull: boolean,
  beforeCommit: () => Promise<void>,
) {
  const psql = tools.start(
    'psql',
    [tools.database, '--no-password', '--no-psqlrc', '--quiet', '--set=ON_ERROR_STOP=1'],
    'pipe',
    'ignore',
  );
  const reader = tools.start(
    'pg_restore',
    ['--file=-', '--format=custom', '--no-owner', '--no-privileges', '--no-comments'],
    'pipe',
    'pipe',
  );
  const [script, statements] = [psql.child.stdin!, reader.child.stdout!];
  script.write(isFull ? BEGIN + EMPTY_THE_DATABASE : BEGIN);
  statements.pipe(script, { end: false });
  psql.child.once('exit', () => statements.destroy());

  let mismatch: string | undefined;
  // Any other failure here cuts the archive short, which the reader reports.
  pipeline(archive, unsealed, reader.child.stdin!).catch((error: unknown) => {
    if (error instanceof BrokenSeal) mismatch = error.message;
  });
  const failure = await reader.failure;
  const unreadable = mismatch ?? failure;
  try {
    if (!unreadable) await beforeCommit().then(() => script.write(CHECK_AND_COMMIT));
  } finally {
    script.end();
  }
  const refused = await psql.failure;
  // Each one's failure makes the other fail too.
  const isDamaged = unreadable && !/interrupted|could not write/.test(unreadable);
  return isDamaged ? `it is damaged, or is no backup (${unreadable})` : (refused ?? unreadable);
}
