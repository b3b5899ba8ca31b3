// How a run's steps become BullMQ jobs.
import { type JobsOptions, UnrecoverableError } from 'bullmq';
import { type Jobs, SECOND, messageOf } from '#domain';
import { type ActiveRun, type Database, RunEnded, endRun, isOutage } from '#storage';
import { type Queues, QueuesDown } from './queues.js';

type RunRef = Pick<ActiveRun, 'id' | 'state' | 'stage' | 'shards' | 'automatic' | 'scheduleId'>;

/** The job on the reduce queue that will next move the run on. */
export function leadJobId({ id, state, stage }: Pick<RunRef, 'id' | 'state' | 'stage'>): string {
  return state === 'queued' ? `plan-${id}` : `reduce-${id}-${stage}`;
}

export const shardJobId = ({ runId, stage, shard }: Jobs['map']['map']) =>
  `map-${runId}-${stage}-${shard}`;

/** Queues a new run's planning, or the flow of its current stage. Doing it twice is harmless. */
export async function queueRun(queues: Queues, run: RunRef): Promise<void> {
  const { id: runId, stage } = run;
  const opts: JobsOptions = {
    attempts: 3,
    backoff: { type: 'exponential', delay: SECOND },
    // A job with any priority waits for all those with none. So people come first, then schedules.
    priority: run.automatic ? 2 : run.scheduleId === null ? undefined : 1,
    removeOnComplete: { count: 200 },
    removeOnFail: { count: 200 },
  };
  const lead = { ...opts, jobId: leadJobId(run) };
  if (run.state === 'queued')
    return queues.add('reduce', [{ name: 'plan', data: { runId }, opts: lead }]);

  await queues.flows.add({
    queueName: 'reduce',
    name: 'reduce',
    data: { runId, stage } satisfies Jobs['reduce']['reduce'],
    opts: lead,
    children: Array.from({ length: run.shards }, (_, shard) => ({
      queueName: 'map',
      name: 'map',
      data: { runId, stage, shard } satisfies Jobs['map']['map'],
      opts: { ...opts, jobId: shardJobId({ runId, stage, shard }), failParentOnFailure: true },
    })),
  });
}

/** An outage leaves the step to be tried again. Any other error fails the run, and is saved on it. */
export async function runStep(
  db: Database,
  runId: number,
  step: () => Promise<string>,
): Promise<string> {
  try {
    return await step();
  } catch (error) {
    if (error instanceof RunEnded) return 'run-ended';
    if (error instanceof QueuesDown || isOutage(error)) throw error;
    const failed = await endRun(db, runId, { state: 'failed', error: messageOf(error) });
    if (!failed) return 'run-ended';
    throw Object.assign(
      new UnrecoverableError(messageOf(error)),
      error instanceof Error ? { stack: error.stack, cause: error } : {},
    );
  }
}
