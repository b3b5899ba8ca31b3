import { fstatSync, openSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isatty } from 'node:tty';
import { messageOf } from '#domain/light';
import { FORMAT_VERSION } from '#storage/light';
import { defaultDataDir } from '../data-dir.js';
import type { CommonOptions } from '../options.js';
import { fileError, printable, show } from '../output.js';
import { runningServer } from '../up/lock.js';
import { type Contents, inspect, withDatabase } from './database.js';
import { PostgresTools } from './tools.js';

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

export async function restore(file: string, options: CommonOptions & { overwrite?: boolean }) {
  const archive = openArchive(file);
  const data = resolve(options.data ?? defaultDataDir());
  const target = await withDatabase(data, 'create', async (database) => {
    const contents = await inspect(database);
    refuseToHarm(contents, database.place, options.overwrite);
    const tools = new PostgresTools(database.url, contents.postgresVersion);
    await forgetJobs(data);
    const complaint = await load(tools, archive, contents.tables > 0);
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

function openArchive(file: string): number {
  if (file === '-' && isatty(STDIN)) throw new Error('pipe a backup in, or name a file.');
  try {
    const descriptor = file === '-' ? STDIN : openSync(file, 'r');
    if (fstatSync(descriptor).isDirectory()) throw Object.assign(new Error(), { code: 'EISDIR' });
    return descriptor;
  } catch (error) {
    throw fileError(file, error);
  }
}

function refuseToHarm({ tables, format, connections }: Contents, place: string, overwrite = false) {
  if (connections > 0) throw new Error(`Stillwell is running on ${place}. Stop it first.`);
  if (tables === 0) return;
  if (!format) throw new Error(`${place} holds another program's tables. Use an empty database.`);
  if (!overwrite) {
    throw new Error(
      `${place} holds data already. Restore to a new --data directory or an empty database, ` +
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
  } else if (!(await runningServer(data))) {
    rmSync(join(data, 'redis'), { recursive: true, force: true });
  }
}

/**
 * Deleting and loading are one transaction, which pg_restore alone cannot offer. Only a whole and
 * sound archive is followed by COMMIT. Returns what went wrong, if anything.
 */
async function load(tools: PostgresTools, archive: number, isFull: boolean) {
  const psql = tools.start(
    'psql',
    [tools.database, '--no-password', '--no-psqlrc', '--quiet', '--set=ON_ERROR_STOP=1'],
    'pipe',
    'ignore',
  );
  const reader = tools.start(
    'pg_restore',
    ['--file=-', '--format=custom', '--no-owner', '--no-privileges', '--no-comments'],
    archive,
    'pipe',
  );
  const [script, statements] = [psql.child.stdin!, reader.child.stdout!];
  script.write(isFull ? BEGIN + EMPTY_THE_DATABASE : BEGIN);
  statements.pipe(script, { end: false });
  psql.child.once('exit', () => statements.destroy());

  const unreadable = await reader.failure;
  script.end(unreadable ? undefined : CHECK_AND_COMMIT);
  const refused = await psql.failure;
  // Each one's failure makes the other fail too.
  const isDamaged = unreadable && !/interrupted|could not write/.test(unreadable);
  return isDamaged ? `it is damaged, or is no backup (${unreadable})` : (refused ?? unreadable);
}
