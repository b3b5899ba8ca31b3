import type { Command } from 'commander';
import type { QueuesReport, RunStages, Step } from '#domain';
import { formatDuration } from '#domain/light';
import { Client } from '../client.js';
import { type CommonOptions, command, wholeNumber } from '../options.js';
import { show, table, time } from '../output.js';

function describeQueues({ queues, failures }: QueuesReport): string {
  if (!queues) return 'Redis cannot be reached. Runs will carry on once it is back.';
  const depths = table(
    ['queue', 'waiting', 'active', 'later', 'failed', 'lag', 'workers'],
    queues.map((one) => [
      one.name,
      one.waiting,
      one.active,
      one.later,
      one.failed,
      formatDuration(one.lagMs),
      one.workers,
    ]),
  );
  const failed = table(
    ['failed at', 'job', 'error'],
    failures.map(({ at, jobId, error }) => [time(at), jobId, error]),
  );
  return failures.length > 0 ? `${depths}\n\n${failed}` : depths;
}

function describeStages({ plan, stages }: RunStages): string {
  const row = (name: string, { state, startedAt, finishedAt, attempts, error }: Step) => [
    name,
    state,
    startedAt && finishedAt && formatDuration(finishedAt - startedAt),
    attempts,
    error,
  ];
  const rows = stages.flatMap(({ shards, reduce }, s) => [
    ...(shards ?? []).map((shard, i) => row(`stage ${s + 1}, shard ${i + 1}`, shard)),
    row(`stage ${s + 1}, reduce`, reduce),
  ]);
  return table(['step', 'state', 'took', 'attempts', 'error'], [row('plan', plan), ...rows]);
}

export function addStagesCommand(runs: Command): void {
  command(runs, 'stages', "print a run's steps, shard by shard")
    .argument('<id>', 'as the list shows it', wholeNumber)
    .action(async (id: number, options: CommonOptions) => {
      show(options, await new Client(options).get<RunStages>(`runs/${id}/stages`), describeStages);
    });
}

export function addQueueCommands(program: Command): void {
  command(
    program,
    'queues',
    "see each queue's depth, lag and workers, and the latest failed jobs",
  ).action(async (options: CommonOptions) => {
    show(options, await new Client(options).get<QueuesReport>('queues'), describeQueues);
  });
}
