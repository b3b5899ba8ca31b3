import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { type Command, Option } from 'commander';
import type { ImportReport } from '#domain';
import { formatSeries } from '#domain/light';
import { Client } from '../client.js';
import { type CommonOptions, type Pairs, commaList, command, pair, toParams } from '../options.js';
import { ProgressBar, count, fileError, plural, printable, show, table, time } from '../output.js';

const LISTED_SERIES = 50;

function describe({ readings, missing, series, notes }: ImportReport): string {
  const rows = series
    .slice(0, LISTED_SERIES)
    .map((one) => [formatSeries(one), one.readings, time(one.first), time(one.last)]);
  return [
    `Stored ${plural(readings, 'reading')} in ${count(series.length)} series. ${plural(missing, 'cell')} had no reading.`,
    '',
    table(['series', 'readings', 'first', 'last'], rows),
    ...(series.length > LISTED_SERIES ? [`and ${count(series.length - LISTED_SERIES)} more`] : []),
    ...notes.map((note) => `\n${printable(note)}`),
  ].join('\n');
}

async function importFile(
  path: string,
  { json, data, tag, ...options }: CommonOptions & { tag?: Pairs },
): Promise<void> {
  const file = await open(path).catch((error: unknown) => {
    throw fileError(path, error);
  });
  const { size } = await file.stat();
  const body = file.createReadStream({ highWaterMark: 256 * 1024 });
  const bar = new ProgressBar();
  const label = basename(path);
  const draw = () =>
    bar.update(
      size > 0 ? body.bytesRead / size : 0,
      body.bytesRead === size ? `${label}: checking and storing` : label,
    );
  const timer = setInterval(draw, 100);
  draw();
  try {
    const report = await new Client({ data }).call<ImportReport>('POST', 'imports', {
      query: { ...options, tag: toParams(tag) },
      headers: /\.gz$/i.test(path) ? { 'content-encoding': 'gzip' } : {},
      body,
    });
    bar.clear();
    show({ json }, report, describe);
  } catch (error) {
    bar.clear();
    throw fileError(path, error);
  } finally {
    clearInterval(timer);
    body.destroy();
  }
}

export function addImportCommand(program: Command): void {
  command(program, 'import <file>', 'import a CSV or SRML file, which may be a .gz')
    .option('--timezone <zone>', 'for times that carry none, such as America/Denver or -07:00')
    .option('--tag <name=value>', 'add this tag to every series (repeatable)', pair)
    .option('--missing <a,b>', 'further cell texts that mean "no reading"', commaList)
    .option(
      '--columns <a,b>',
      String.raw`import only these columns; write \, for a comma in a name`,
      commaList,
    )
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
    .option('--keep-last', 'of rows that share a time but differ in text, keep the last')
    .option('--overwrite', 'allow stored values to change')
    .action(importFile);
}
