import type { Command } from 'commander';
import type { Run } from '#domain';
import { Client } from '../client.js';
import { type CommonOptions, command, wholeNumber } from '../options.js';
import { printable, show, time } from '../output.js';
import { followRun, printRun } from '../run-report.js';
import { addStagesCommand } from './queues.js';
import { deleteCommand, resource } from './resource.js';

function stateOf({ state, error, progress: { stage, stages, shardsDone, shards } }: Run): string {
  if (state === 'running')
    return `running: stage ${stage + 1} of ${stages}, ${shardsDone} of ${shards} shards`;
  return error ? `${state}: ${error}` : state;
}

const describe = (run: Run) => printable(`Run ${run.id}: ${stateOf(run)}`);

export function addRunCommands(program: Command): void {
  const { group, list } = resource<Run>(
    program,
    'runs',
    'see, cancel and retry runs, automatic ones too',
    {
      id: (run) => run.id,
      kind: (run) =>
        run.automatic
          ? `${run.kind} (automatic)`
          : run.scheduleId
            ? `${run.kind} (schedule ${run.scheduleId})`
            : run.kind,
      created: (run) => time(run.createdAt),
      state: stateOf,
    },
  );
  list
    .option('--limit <count>', 'how many of the newest', wholeNumber, 20)
    .option('--schedule-id <id>', "only this schedule's", wholeNumber)
    .option('--state <state>', 'queued, running, done, failed or cancelled');

  command(group, 'show', "print a run's rows, or its state")
    .argument('<id>', 'as the list shows it', wholeNumber)
    .option('--csv', 'print CSV')
    .action(async (id: number, options: CommonOptions) => {
      const client = new Client(options);
      const run = await client.get<Run>(`runs/${id}`);
      if (run.state === 'done') await printRun(client, run, options);
      else show(options, run, describe);
    });
  addStagesCommand(group);
  command(group, 'cancel', 'cancel a run')
    .argument('<id>', 'as the list shows it', wholeNumber)
    .action(async (id: number, options: CommonOptions) => {
      show(options, await new Client(options).post<Run>(`runs/${id}/cancel`), describe);
    });
  command(group, 'retry', 'start a failed or cancelled run again, and print its rows')
    .argument('<id>', 'as the list shows it', wholeNumber)
    .option('--csv', 'print CSV')
    .action(async (id: number, options: CommonOptions) => {
      const client = new Client(options);
      await printRun(
        client,
        await followRun(client, await client.post<Run>(`runs/${id}/retry`)),
        options,
      );
    });
  deleteCommand(group, 'delete a run and its rows');
}
