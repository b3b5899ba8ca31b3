import type { Command } from 'commander';
import type { Review } from '#domain';
import { formatSeries } from '#domain/light';
import { Client } from '../client.js';
import {
  type CommonOptions,
  type SelectOptions,
  command,
  number,
  toSelection,
  wholeNumber,
  withRange,
  withSelection,
} from '../options.js';
import { plural, printable, show, time } from '../output.js';
import { addLabelCommands, withRangeFilter } from './labels.js';
import { resource } from './resource.js';

const DONE = {
  accept: 'accepted',
  reject: 'rejected',
  fill: 'filled the gaps in',
  drift: 'corrected',
};

const AUTHOR = ['--author <name>', "your name, to record beside the token's"] as const;

const subject = ({ series }: Review) =>
  series.length === 1 ? formatSeries(series[0]) : plural(series.length, 'series', 'series');

function describe(review: Review): string {
  const { id, action, from, to } = review;
  return printable(
    `Review ${id} ${DONE[action]} ${subject(review)} from ${time(from)} to ${time(to)}. "stillwell reviews undo ${id}" takes it back.`,
  );
}

/** The command's further options go to the server under their own names. */
function actionCommand(group: Command, action: Review['action'], description: string): Command {
  return withRange(withSelection(command(group, action, description)))
    .option('--exact', 'only series that have no other tags')
    .option('--alert <id>', 'a finding or other alert, for its series and range', wholeNumber)
    .requiredOption('--reason <text>', 'why, for the record')
    .option(...AUTHOR)
    .action(async (options: CommonOptions & SelectOptions & { alert?: number; exact?: true }) => {
      const { json, data, metric, tag, alert, exact, ...rest } = options;
      const select = (metric ?? tag) && { ...toSelection(options), exact };
      if (!select === (alert === undefined))
        throw new Error('give either --alert, or --metric or --tag');
      const body = { action, select, alertId: alert, ...rest };
      show({ json }, await new Client({ data }).post<Review>('reviews', body), describe);
    });
}

export function addReviewCommands(program: Command): void {
  const { group, list } = resource<Review>(
    program,
    'reviews',
    'accept, reject, fill or correct readings',
    {
      id: (review) => review.id,
      action: ({ action, startOffset, endOffset }) =>
        action === 'drift' ? `drift ${startOffset} to ${endOffset}` : action,
      series: subject,
      from: ({ from }) => time(from),
      to: ({ to }) => time(to),
      author: (review) => review.author,
      reason: (review) => review.reason,
      undone: ({ undoneAt, undoneBy }) => undoneBy && `${time(undoneAt)} by ${undoneBy}`,
    },
  );
  withRangeFilter(list).option('--limit <count>', 'at most this many (default: 1000)', wholeNumber);
  actionCommand(group, 'accept', 'say that readings are good, whatever flagged or rejected them');
  actionCommand(group, 'reject', 'leave readings out of cleaned values and of forecasts');
  actionCommand(group, 'fill', 'draw straight lines across the short gaps in a range').option(
    '--max-gap <duration>',
    'the longest gap to fill (default: about 6h)',
  );
  actionCommand(group, 'drift', 'add an offset that grows steadily across a range')
    .option('--start-offset <amount>', 'added at --from (default: 0)', number)
    .requiredOption(
      '--end-offset <amount>',
      'added at --to: the true value less the reading',
      number,
    );
  command(group, 'undo', 'take a review back; its record stays')
    .argument('<id>', 'as the list shows it', wholeNumber)
    .option('--reason <text>', 'why, for the record')
    .option(...AUTHOR)
    .action(async (id: number, { json, data, ...body }: CommonOptions) => {
      const review = await new Client({ data }).post<Review>(`reviews/${id}/undo`, body);
      show({ json }, review, () => 'Undone.');
    });
  addLabelCommands(program);
}
