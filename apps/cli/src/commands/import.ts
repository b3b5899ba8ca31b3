import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { type Command, Option } from 'commander';
import type { ImportReport, Mapping } from '#domain';
import { Client, type Query } from '../client.js';
import { describeImport } from '../import-report.js';
import type { CommonOptions, Pairs } from '../options.js';
import { commaList, command, pair, repeated, toParams, toTags } from '../options.js';
import { ProgressBar, fileError, note, printable, show } from '../output.js';
import { resource } from './resource.js';

interface ImportCommand extends CommonOptions {
  tag?: Pairs;
  preview?: boolean;
  mapping?: string;
  saveMapping?: string;
  overwrite?: boolean;
}

const mappingPath = (name: string) => `mappings/${encodeURIComponent(name)}`;

/** `-` is standard input. */
async function upload(
  client: Client,
  route: string,
  path: string,
  query: Query,
): Promise<ImportReport> {
  if (path === '-') return client.post(route, process.stdin, query);
  const file = await open(path);
  const { size } = await file.stat();
  const body = file.createReadStream({ highWaterMark: 256 * 1024 });
  const bar = new ProgressBar();
  const label = basename(path);
  const timer = setInterval(() => {
    bar.update(
      body.bytesRead / (size || 1),
      body.bytesRead === size ? `${label}: finishing` : label,
    );
  }, 100);
  try {
    return await client.post(route, body, query);
  } finally {
    clearInterval(timer);
    bar.clear();
    body.destroy();
  }
}

async function importFiles(paths: string[], given: ImportCommand): Promise<void> {
  const {
    json,
    data,
    tag = [],
    preview = false,
    mapping,
    saveMapping,
    overwrite,
    ...options
  } = given;
  const client = new Client({ data });
  const query = { ...options, mapping, overwrite, tag: toParams(tag) };
  for (const [i, path] of paths.entries()) {
    const report = await upload(client, preview ? 'imports/preview' : 'imports', path, query).catch(
      (error: unknown) => {
        throw fileError(path, error);
      },
    );
    if (paths.length > 1 && !json) console.log(`${i > 0 ? '\n' : ''}${printable(path)}`);
    show({ json }, report, () => describeImport(report, preview));
  }
  if (saveMapping === undefined) return;
  const saved =
    mapping === undefined ? {} : (await client.get<Mapping>(mappingPath(mapping))).options;
  const body = { ...saved, ...options, tags: { ...saved.tags, ...toTags(tag) } };
  await client.call('PUT', mappingPath(saveMapping), { body });
  note(`these options are saved. To use them again, give --mapping ${saveMapping}`);
}

function addMappingCommands(program: Command): void {
  const { group } = resource<Mapping>(program, 'mappings', 'import options that were saved', {
    name: ({ name }) => name,
    options: ({ options }) => JSON.stringify(options),
  });
  command(group, 'delete <name>', 'delete a mapping').action(
    async (name: string, options: CommonOptions) => {
      await new Client(options).delete(mappingPath(name));
      show(options, { deleted: name }, () => 'Deleted.');
    },
  );
}

export function addImportCommand(program: Command): void {
  command(
    program,
    'import <files...>',
    'import CSV, xlsx, TOA5, USGS RDB, NDBC, SRML, ARFF, Parquet, Influx or OpenTSDB files, gzipped or not',
  )
    .option('--preview', 'show what is understood, and store nothing')
    .option('--mapping <name>', 'use saved options')
    .option('--save-mapping <name>', "save these options under a name, such as the station's")
    .option('--timezone <zone>', 'for times that carry none, such as America/Denver or -07:00')
    .option('--tag <name=value>', 'add this tag to every series (repeatable)', pair)
    .option('--missing <a,b>', 'further cell texts that mean "no reading"', commaList)
    .option('--columns <a,b>', 'import only these columns', commaList)
    .option('--skip-columns <a,b>', 'leave out these columns', commaList)
    .option('--time-columns <a,b>', 'the time column, or a date and a time column', commaList)
    .option('--tag-columns <a,b>', 'columns whose cells become tags', commaList)
    .option('--series-column <name>', "the column that names each row's metric")
    .addOption(
      new Option('--time-unit <unit>', 'for times that are numbers').choices([
        's',
        'ms',
        'us',
        'ns',
        'excel',
      ]),
    )
    .addOption(
      new Option('--date-order <order>', 'how to read 01/02/03').choices(['dmy', 'mdy', 'ymd']),
    )
    .addOption(new Option('--decimal <mark>', 'the decimal mark').choices(['point', 'comma']))
    .option('--encoding <name>', 'the text encoding, such as windows-1251')
    .option('--sheet <name>', 'the sheet of a workbook')
    .option(
      '--rename <old=new>',
      'store a metric under another name; * is any text (repeatable)',
      repeated,
    )
    .option('--strict', 'refuse the whole file for one bad row or cell')
    .option('--keep-last', 'of rows that share a time but differ in text, keep the last')
    .option('--overwrite', 'allow stored values and units to change')
    .action(importFiles);
  addMappingCommands(program);
}
