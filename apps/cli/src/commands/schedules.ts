import type { Command } from 'commander';
import type { Run, Schedule } from '#domain';
import { Client } from '../client.js';
import { type CommonOptions, command, wholeNumber } from '../options.js';
import { printable, show, time } from '../output.js';
import { followRun, printRun } from '../run-report.js';
import { deleteCommand, resource } from './resource.js';

const timing = ({ every, cron, timezone }: Schedule) =>
  every ? `every ${every}` : `${cron} (${timezone})`;

export const describeSchedule = (schedule: Schedule) =>
  printable(
    `Schedule ${schedule.id}, "${schedule.name}": ${schedule.run.kind}, ${timing(schedule)}. ${
      schedule.paused ? 'It is paused.' : `The next run is due at ${time(schedule.nextAt)}.`
    }`,
  );

export interface ScheduleOptions {
  every?: string;
  cron?: string;
  cronTimezone?: string;
  last?: string;
  scheduleName?: string;
  keepRuns?: number;
}

/** Lets a command that starts a run make a schedule of it instead. */
export function withSchedule(to: Command): Command {
  return to
    .optionsGroup('To repeat it:')
    .option('--every <duration>', 'make a schedule with this interval')
    .option('--cron <pattern>', 'make a schedule with this pattern, such as "0 6 * * *"')
    .option('--cron-timezone <zone>', "the pattern's time zone (default: UTC)")
    .option('--last <duration>', 'each run covers this much, up to its own time')
    .option('--schedule-name <name>', 'what its findings go by')
    .option('--keep-runs <count>', 'how many of its runs to keep (default: 20)', wholeNumber)
    .optionsGroup('Options:');
}

/** The schedule's own fields, if the options ask for one. */
export function toSchedule(options: ScheduleOptions): object | undefined {
  const {
    every,
    cron,
    cronTimezone: timezone,
    last: window,
    scheduleName: name,
    keepRuns: keep,
  } = options;
  if (every !== undefined || cron !== undefined)
    return { name, every, cron, timezone, window, keep };
  if ((timezone ?? window ?? name ?? keep) !== undefined)
    throw new Error('a schedule needs --every or --cron');
  return undefined;
}

export function addScheduleCommands(program: Command): void {
  const { group } = resource<Schedule>(
    program,
    'schedules',
    'see and change runs that repeat. To add one, give an analysis --every or --cron',
    {
      id: (schedule) => schedule.id,
      name: (schedule) => schedule.name,
      kind: (schedule) => schedule.run.kind,
      when: timing,
      covers: ({ window }) => window && `the last ${window}`,
      next: ({ nextAt }) => (nextAt === null ? 'paused' : time(nextAt)),
      'last run': ({ lastRun }) =>
        lastRun && `${lastRun.id}, ${lastRun.state}${lastRun.error ? `: ${lastRun.error}` : ''}`,
    },
  );
  const byId = (name: string, description: string) =>
    command(group, name, description).argument('<id>', 'as the list shows it', wholeNumber);

  for (const action of ['pause', 'resume']) {
    byId(action, `${action} a schedule`).action(async (id: number, options: CommonOptions) => {
      show(
        options,
        await new Client(options).post<Schedule>(`schedules/${id}/${action}`),
        describeSchedule,
      );
    });
  }
  byId('run', 'run a schedule now, and print the rows').action(
    async (id: number, options: CommonOptions) => {
      const client = new Client(options);
      await printRun(
        client,
        await followRun(client, await client.post<Run>(`schedules/${id}/run`)),
        options,
      );
    },
  );
  deleteCommand(group, 'delete a schedule and its runs');
}
