// A run's steps. Postgres says how far it has come, and BullMQ's jobs add the detail while they are kept.
import type { Job } from 'bullmq';
import type { Run, RunStages, Step } from '#domain';
import { type Queues, leadJobId, shardJobId } from '#platform';

/** A job that failed only because its shard did has nothing of its own to say. */
export const isShardsFault = (job: Job) => /^child .+ failed$/.test(job.failedReason ?? '');

/** What a step answers when its run has ended without it. */
const UNWANTED = 'run-ended';

function stepOf(state: Step['state'], job?: Job): Step {
  const hasRun = job !== undefined && state !== 'skipped' && state !== 'waiting';
  return {
    state,
    startedAt: (hasRun && job.processedOn) || null,
    finishedAt: (hasRun && job.finishedOn) || null,
    attempts: job?.attemptsStarted ?? 0,
    error: (job && !isShardsFault(job) && job.failedReason) || null,
  };
}

/** Of a step in the stage that the run is in, or ended in. */
function stateOf(run: Run, job: Job | undefined): Step['state'] {
  if (!job) return 'unknown';
  const hasEnded = run.finishedAt !== null;
  if (!job.finishedOn) {
    if (job.attemptsStarted > job.attemptsMade) return 'running';
    return hasEnded ? 'skipped' : 'waiting';
  }
  // The reconciler queues again whatever an unfinished run lacks.
  if (isShardsFault(job)) return hasEnded ? 'skipped' : 'waiting';
  if (!job.returnvalue) return 'failed';
  const wasTooLate =
    job.returnvalue === UNWANTED || (hasEnded && job.processedOn! > run.finishedAt!);
  return wasTooLate ? 'skipped' : 'done';
}

export async function stagesOf(run: Run, queues: Queues): Promise<RunStages> {
  const { id, progress } = run;
  const jobOf = async (queue: 'map' | 'reduce', jobId: string) =>
    queues.isUp ? await queues.queue(queue).getJob(jobId) : undefined;
  const plan = await jobOf('reduce', leadJobId({ id, state: 'queued', stage: 0 }));
  const reduces = await Promise.all(
    Array.from({ length: progress.stages }, (_, stage) =>
      jobOf('reduce', leadJobId({ id, state: 'running', stage })),
    ),
  );
  const isPlanned =
    run.state === 'running' ||
    run.state === 'done' ||
    progress.stage + progress.shards > 0 ||
    reduces[0] !== undefined;

  // A stage can give the result, and so leave out those after it.
  const finishedIn = reduces.findIndex((job) => job?.returnvalue === 'finished');
  const reached = finishedIn < 0 ? progress.stage : finishedIn;

  const stageOf = async (reduce: Job | undefined, stage: number) => {
    if (!isPlanned || stage > reached)
      return { shards: null, reduce: stepOf(run.finishedAt === null ? 'waiting' : 'skipped') };
    const isOver = stage < progress.stage;
    // Their parent remembers finished shards after their own jobs have been dropped.
    const results = new Map(
      Object.entries((await reduce?.getChildrenValues<string>()) ?? {}).map(([key, result]) => [
        key.split(':').at(-1),
        result,
      ]),
    );
    const shardOf = async (_: unknown, shard: number) => {
      const jobId = shardJobId({ runId: id, stage, shard });
      const job = await jobOf('map', jobId);
      const isDone = isOver || (!job && results.get(jobId) === 'saved');
      return stepOf(isDone ? 'done' : stateOf(run, job), job);
    };
    const length = isOver ? results.size : progress.shards;
    return {
      shards: isOver && !reduce ? null : await Promise.all(Array.from({ length }, shardOf)),
      reduce: stepOf(isOver ? 'done' : stateOf(run, reduce), reduce),
    };
  };
  return {
    plan: stepOf(isPlanned ? 'done' : stateOf(run, plan), plan),
    stages: await Promise.all(reduces.map(stageOf)),
  };
}
