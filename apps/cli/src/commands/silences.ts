import type { Command } from 'commander';
import type { Silence, Weekly } from '#domain';
import { describeFilter, describeHours } from '#domain/light';
import { Client } from '../client.js';
import { type FilterOptions, hours, toFilter, withFilter } from '../filter-options.js';
import {
  type CommonOptions,
  type Pairs,
  type RangeOptions,
  commaList,
  command,
  pair,
  toTags,
  wholeNumber,
  withRange,
} from '../options.js';
import { show, time } from '../output.js';
import { resource } from './resource.js';

interface PeriodOptions extends CommonOptions, RangeOptions {
  for?: string;
  comment?: string;
}

interface SilenceOptions extends PeriodOptions, FilterOptions {
  alert?: number;
  everything?: boolean;
  untilResolved?: boolean;
  hours?: Weekly;
  days?: string[];
  timezone?: string;
}

const withPeriod = (to: Command) =>
  withRange(to)
    .option('--for <duration>', 'such as 2h, in place of --to')
    .option('--comment <text>', 'why');

const periodOf = ({ from, to, for: length, comment }: PeriodOptions) => ({
  from,
  to,
  for: length,
  comment,
});

function endOf({ to, alertIds, recurring }: Silence): string {
  return [
    recurring && `${describeHours(recurring)} ${recurring.timezone}`,
    to !== null && `until ${time(to)}`,
    alertIds && 'until resolved',
  ]
    .filter(Boolean)
    .join(', ');
}

async function add(options: SilenceOptions): Promise<void> {
  const { alert: alertId, untilResolved, days, timezone } = options;
  const match = toFilter(options) ?? (options.everything ? {} : undefined);
  if (!match && alertId === undefined)
    throw new Error('say what to silence, as with --tag, --rule or --alert, or give --everything');
  if (options.hours ? !timezone : days || timezone)
    throw new Error('a recurring silence needs both --hours and --timezone');
  if (!(options.to ?? options.for ?? untilResolved ?? options.hours))
    throw new Error('say how long, with --for, --to, --until-resolved or --hours');
  const recurring = options.hours && { ...options.hours, days, timezone };
  const silence = await new Client(options).post<Silence>('silences', {
    ...periodOf(options),
    match,
    alertId,
    untilResolved,
    recurring,
  });
  show(options, silence, ({ id }) => `Silence ${id} is in force: ${endOf(silence)}.`);
}

export function addSilenceCommands(program: Command): void {
  const { group, list } = resource<Silence>(program, 'silences', 'hold back alerts for a while', {
    id: (silence) => silence.id,
    covers: ({ alertIds, match, visit }) =>
      alertIds
        ? `alert ${alertIds.join(', ')}`
        : `${visit ? 'visit ' : ''}${describeFilter(match)}`,
    from: (silence) => time(silence.from),
    lasts: (silence) => (silence.ended ? 'ended' : endOf(silence)),
    by: (silence) => silence.author,
    comment: (silence) => silence.comment,
  });
  list.option('--all', 'ended ones too');

  withPeriod(withFilter(command(group, 'add', 'silence the alerts that the options choose')))
    .option('--alert <id>', 'only this alert', wholeNumber)
    .option('--everything', 'every alert')
    .option('--until-resolved', 'only the alerts that are open now, until they end')
    .option('--hours <from-to>', 'only at these hours, such as 02:00-04:00', hours)
    .option('--days <a,b>', 'only hours that begin on these days, such as sat,sun', commaList)
    .option('--timezone <zone>', 'of those hours')
    .action(add);

  command(group, 'end', 'end a silence or a site visit now')
    .argument('<id>', 'as the list shows it', wholeNumber)
    .action(async (id: number, options: CommonOptions) => {
      await new Client(options).delete(`silences/${id}`);
      show(
        options,
        { ended: id },
        () => 'Ended. Whatever it held back and is still firing is being sent.',
      );
    });

  withPeriod(
    command(program, 'visit', 'mark a site visit: silence its alerts, and flag its readings'),
  )
    .argument('<name=value...>', 'the tags of the site', pair)
    .action(async (pairs: Pairs, options: PeriodOptions) => {
      const visit = await new Client(options).post<Silence>('visits', {
        tags: toTags(pairs),
        ...periodOf(options),
      });
      show(options, visit, ({ id, ended }) =>
        ended
          ? 'Its readings are flagged.'
          : `The visit lasts ${endOf(visit)}. To end it sooner: stillwell silences end ${id}`,
      );
    });
}
