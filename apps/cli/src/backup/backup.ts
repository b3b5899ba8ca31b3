import { createWriteStream, fchmodSync, fstatSync, lstatSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '#domain/light';
import { defaultDataDir } from '../data-dir.js';
import type { CommonOptions } from '../options.js';
import { printable, show } from '../output.js';
import { onStopRequest } from '../up/stop-requests.js';
import { type Reached, inspect, withDatabase } from './database.js';
import { sealed } from './seal.js';
import { PostgresTools } from './tools.js';

const STDOUT = 1;
// Blocks are packed already, so harder compression gains little.
const DUMP_OPTIONS = ['--format=custom', '--compress=1', '--no-unlogged-table-data', '--no-blobs'];

export async function backup(file: string, options: CommonOptions & { overwrite?: boolean }) {
  const data = resolve(options.data ?? defaultDataDir());
  const dumpTo = (output: Writable) =>
    withDatabase(data, 'refuse', (database) => dump(database, output));

  if (file === '-') {
    if (process.stdout.isTTY) throw new Error('a backup is not text. Redirect it, or name a file.');
    if (fstatSync(STDOUT).isFile()) fchmodSync(STDOUT, 0o600);
    // Here, a reader that stops early is a failure.
    await dumpTo(process.stdout.removeAllListeners('error'));
    return;
  }

  const existing = lstatSync(file, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) throw new Error(`${file} is not a plain file.`);
  if (existing && !options.overwrite)
    throw new Error(`${file} exists. Choose another name, or give --overwrite.`);
  const made = { file: resolve(file), ...(await writeWhole(file, dumpTo)) };
  show(
    options,
    made,
    ({ source, bytes }) =>
      `${printable(`Backed up ${source} to ${file} (${(bytes / 1e6).toFixed(2)} MB).`)}\n` +
      "It holds channels' and connectors' secrets, so only you may read it.",
  );
}

/** The name appears only once the whole backup is on disk. */
async function writeWhole(file: string, write: (output: Writable) => Promise<string>) {
  const draft = `${file}.${process.pid}.partial`;
  const handle = await open(draft, 'wx', 0o600).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`cannot write in ${dirname(resolve(file))} (${cause.code})`, { cause });
  });
  try {
    const source = await write(createWriteStream(draft, { fd: handle.fd, autoClose: false }));
    await handle.sync();
    await rename(draft, file);
    return { source, bytes: (await handle.stat()).size };
  } finally {
    await handle.close();
    await rm(draft, { force: true });
  }
}

/** One snapshot, so writes may go on meanwhile. Returns where it came from. */
async function dump(database: Reached, output: Writable): Promise<string> {
  const { format, postgresVersion } = await inspect(database);
  if (!format) throw new Error(`the database in ${database.place} holds nothing of Stillwell's.`);

  const tools = new PostgresTools(database.url, postgresVersion);
  const { child, failure } = tools.start(
    'pg_dump',
    [tools.database, '--no-password', ...DUMP_OPTIONS],
    'ignore',
    'pipe',
  );
  const stopListening = onStopRequest(() => child.kill());
  const unwritten = pipeline(child.stdout!, sealed, output).then(() => undefined, messageOf);
  const complaints = await Promise.all([unwritten, failure]).finally(stopListening);
  const complaint = complaints.find(Boolean);
  if (complaint) throw new Error(`no backup was made: ${complaint}`);
  return database.place;
}
