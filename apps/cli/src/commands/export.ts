import { createWriteStream } from 'node:fs';
import { lstat, rm } from 'node:fs/promises';
import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { messageOf } from '#domain/light';
import { Client } from '../client.js';
import { command } from '../options.js';
import { count, note, show } from '../output.js';
import { type ReadOptions, readParams, withReadOptions } from './readings.js';

type Options = ReadOptions & { format?: string; force?: boolean };

const BY_EXTENSION: Record<string, string | undefined> = {
  '.csv': 'csv',
  '.parquet': 'parquet',
  '.arff': 'arff',
  '.txt': 'opentsdb',
};

async function exportTo(file: string | undefined, options: Options): Promise<void> {
  const format = options.format ?? (file ? BY_EXTENSION[extname(file).toLowerCase()] : 'csv');
  if (!format) throw new Error(`${file}: the name does not tell the format. Give --format.`);
  if (!file && format === 'parquet' && process.stdout.isTTY)
    throw new Error('Parquet is not text. Name a file.');
  const client = new Client(options);
  const query = readParams(options);
  const { total } = await client.get<{ total: number }>('metrics', {
    select: query.select,
    limit: 1,
  });
  if (total === 0) note('no series matches. "stillwell series" lists them.');
  const answer = await client.open('GET', 'export', { query: { ...query, format } });
  if (!file) return pipeline(answer, process.stdout);

  const out = createWriteStream(file, { flags: options.force ? 'w' : 'wx' });
  let isOpened = false;
  out.once('open', () => (isOpened = true));
  try {
    await pipeline(answer, out);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST')
      throw new Error(`${file} exists. Give --force to replace it.`, { cause: error });
    // Part of an export could be taken for all of it.
    if (isOpened && (await lstat(file)).isFile()) await rm(file);
    throw new Error(`${file}: the export failed: ${messageOf(error)}`, { cause: error });
  }
  show(options, { file, bytes: out.bytesWritten }, ({ bytes }) => `Wrote ${count(bytes)} bytes.`);
}

export function addExportCommands(program: Command): void {
  withReadOptions(
    command(program, 'export', 'write readings as CSV, Parquet, ARFF or OpenTSDB text'),
  )
    .argument('[file]', 'where to write, if not to standard output')
    .addOption(
      new Option('--format <name>', "the default is csv, or follows the file's name").choices(
        Object.values(BY_EXTENSION) as string[],
      ),
    )
    .option('--force', 'replace the file if it exists')
    .action(exportTo);
}
