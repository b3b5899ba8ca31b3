import type { Command } from 'commander';
import type { DeletionReport, RetentionPolicy } from '#domain';
import { formatSeries } from '#domain/light';
import { Client } from '../client.js';
import {
  type CommonOptions,
  command,
  toSelection,
  wholeNumber,
  withRange,
  withSelection,
} from '../options.js';
import { count, plural, show, table } from '../output.js';
import { type ReadOptions, rangeParams } from './readings.js';
import { resource } from './resource.js';

type Options = CommonOptions & { dryRun?: boolean; yes?: boolean };

const amountOf = ({ readings, total }: DeletionReport) =>
  `${plural(readings, 'reading')} in ${count(total)} series`;

function preview(report: DeletionReport): string {
  const { series, total } = report;
  if (total === 0) return 'There is nothing to delete.';
  const rows = series.map((one) => [formatSeries(one), one.readings]);
  const more = total > series.length ? `\nand ${count(total - series.length)} more` : '';
  return `${table(['series', 'readings'], rows)}${more}\n\nThis would delete ${amountOf(report)}.`;
}

async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Error('nothing was changed. Give --yes to go ahead.');
  const { createInterface } = await import('node:readline');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) =>
    terminal.on('close', () => resolve('')).question(`${question} [y/N] `, resolve),
  );
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error('nothing was changed.');
}

/** Shows a dry run and asks, unless told otherwise. `questionFor` gives false to stop, or nothing to go on. */
async function carefully(
  options: Options,
  send: (dryRun: boolean) => Promise<DeletionReport>,
  questionFor: (report: DeletionReport) => string | false | undefined,
  done: (report: DeletionReport) => string,
): Promise<void> {
  if (options.dryRun || !options.yes) {
    const report = await send(true);
    const question = !options.dryRun && questionFor(report);
    if (question === false) return show(options, report, preview);
    if (question) {
      console.error(preview(report));
      await confirm(question);
    }
  }
  show(options, await send(false), done);
}

function deleteReadings(options: Options & ReadOptions): Promise<void> {
  if (!options.metric && !options.tag)
    throw new Error('say what to delete, with --metric or --tag.');
  const client = new Client(options);
  return carefully(
    options,
    (dryRun) => client.call('DELETE', 'readings', { query: { ...rangeParams(options), dryRun } }),
    ({ total }) => total > 0 && 'This cannot be undone. Delete them?',
    (report) => `Deleted ${amountOf(report)}.`,
  );
}

function setRetention(name: string, keep: string, options: Options): Promise<void> {
  const client = new Client(options);
  const { metric } = toSelection({ metric: [name] });
  return carefully(
    options,
    (dryRun) => client.call('PUT', 'retention', { body: { metric, keep, dryRun } }),
    () => `From now on, delete readings once they are older than ${keep}?`,
    (report) => `Readings are kept for ${keep}. Older already: ${amountOf(report)}.`,
  );
}

/** A pattern with a shorter `keep` may take over the policy's metrics. */
function deleteRetention(id: number, options: Options): Promise<void> {
  const client = new Client(options);
  return carefully(
    options,
    (dryRun) => client.call('DELETE', `retention/${id}`, { query: { dryRun } }),
    ({ total }) => (total > 0 ? 'Other policies would expire these. Go ahead?' : undefined),
    (report) => `Deleted. Older than other policies allow: ${amountOf(report)}.`,
  );
}

const withCare = (to: Command) =>
  to.option('--dry-run', 'only show what would be deleted').option('-y, --yes', 'do not ask');

export function addDeletionCommands(program: Command): void {
  withCare(
    withRange(withSelection(command(program, 'delete', 'delete series, or a range of readings'))),
  ).action(deleteReadings);

  const { group } = resource<RetentionPolicy>(program, 'retention', 'how long readings are kept', {
    id: ({ id }) => id,
    metric: ({ metric }) => (typeof metric === 'string' ? metric : metric.glob),
    keep: ({ keep }) => keep,
  });
  withCare(command(group, 'set', "keep a metric's readings only for so long"))
    .argument('<metric>', 'a name, where * matches any text')
    .argument('<keep>', 'such as 36h or 730d')
    .action(setRetention);
  withCare(
    command(group, 'delete', 'delete a policy, which leaves its metrics to any other that matches'),
  )
    .argument('<id>', 'as the list shows it', wholeNumber)
    .action(deleteRetention);
}
