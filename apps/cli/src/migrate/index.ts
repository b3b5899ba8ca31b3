import { formatSeries, messageOf, quote } from '#domain';
import { Client } from '../client.js';
import type { CommonOptions } from '../options.js';
import { ProgressBar, count, fileError, plural, printable, show, table, time } from '../output.js';
import { type CopyOptions, TableCopy, type TableReport } from './copy.js';
import { openDatabase } from './database.js';
import { type TableMapping, readMapping } from './mapping.js';
import type { Unmapped } from './pages.js';

const LISTED_SERIES = 20;

function describeUnmapped(unmapped: Unmapped[]): string[] {
  return unmapped.map(({ cause, rows, firstIds }) => {
    const ids = `${firstIds.join(', ')}${rows > firstIds.length ? ', …' : ''}`;
    return printable(`  ${plural(rows, 'row')} not mapped: ${cause} (id ${ids})`);
  });
}

function describe({ table, metric, copied, unmapped, total, mismatch }: TableReport): string {
  const { rows, sourceRows, repeated, stored, series } = total;
  const purged =
    rows > sourceRows
      ? ` ${plural(rows - sourceRows, 'row')} that were read have since left the table.`
      : '';
  return [
    printable(`${table} as ${metric}: copied ${plural(copied, 'new row')}.`),
    ...describeUnmapped(unmapped),
    `  In all: ${plural(sourceRows, 'row')} in the table, ${count(rows)} read, ${count(total.unmapped)} not mapped, ` +
      `${count(repeated)} with a time that was already stored.`,
    `  ${plural(series, 'series holds', 'series hold')} ${plural(stored, 'reading')}. ` +
      (mismatch
        ? `The counts differ: ${mismatch}. To copy all rows again, give --restart.`
        : `The counts agree.${purged}`),
  ].join('\n');
}

async function preview(copy: TableCopy, options: CommonOptions): Promise<void> {
  const { rows, series, unmapped } = await copy.preview();
  const cells = series
    .slice(0, LISTED_SERIES)
    .map((one) => [formatSeries(one), one.readings, time(one.t), one.v]);
  show(options, { table: copy.table.table, rows, series, unmapped }, () =>
    [
      printable(
        `${copy.table.table}: its first ${plural(rows, 'row')} make ${count(series.length)} series. Nothing was stored.`,
      ),
      ...describeUnmapped(unmapped),
      table(['series', 'readings', 'first time', 'first value'], cells),
    ].join('\n'),
  );
}

const saidOf = (mapping: TableMapping) => (error: unknown) => {
  throw new Error(`table ${quote(mapping.table)}: ${messageOf(error)}`);
};

export async function migrate(
  path: string,
  options: CommonOptions & CopyOptions & { preview?: boolean },
): Promise<void> {
  const { url, name, tables } = await readMapping(path).catch((error: unknown) => {
    throw fileError(path, error);
  });
  const db = await openDatabase(url);
  const bar = new ProgressBar();
  try {
    const copies: TableCopy[] = [];
    for (const mapping of tables)
      copies.push(await TableCopy.prepare(db, mapping).catch(saidOf(mapping)));
    for (const copy of copies) {
      if (options.preview) {
        await preview(copy, options).catch(saidOf(copy.table));
        continue;
      }
      const draw = (share: number, rows: number) =>
        bar.update(share, `${copy.table.table}: ${count(rows)} rows`);
      const report = await copy
        .run(new Client(options), name, options, draw)
        .catch(saidOf(copy.table));
      bar.clear();
      show(options, report, describe);
      if (report.mismatch) process.exitCode = 1;
    }
  } finally {
    bar.clear();
    await db.close();
  }
}
