import { Controller, Get, Param } from '@nestjs/common';
import type { Job } from 'bullmq';
import {
  QUEUE_NAMES,
  type QueueName,
  type QueuesReport,
  type RunStages,
  SERVICES,
  type ServiceName,
  idSchema,
  queuesSchema,
  runStagesSchema,
} from '#domain';
import { Queues } from '#platform';
import { Database, alertingLagMs, getRun, liveServices } from '#storage';
import { Route, found } from '../http/route.js';
import { isShardsFault, stagesOf } from './stages.js';

const LATEST_FAILURES = 20;

const SERVED_BY: Record<QueueName, ServiceName> = {
  pack: 'map-worker',
  map: 'map-worker',
  reduce: 'reduce-worker',
};

/** A job can be removed between its id being listed and its being read. */
const stillThere = (jobs: (Job | undefined)[]) => jobs.filter((job) => job !== undefined);

@Controller('api/v1')
export class QueuesController {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
  ) {}

  @Get('queues')
  @Route("Each queue's depth, lag and workers, and the latest failed jobs", {
    access: 'read',
    answer: queuesSchema,
  })
  async report(): Promise<QueuesReport> {
    const live = await liveServices(this.db);
    const services = Object.fromEntries(
      SERVICES.map((name) => [name, live[name] ?? 0]),
    ) as QueuesReport['services'];
    const known = { services, alertingLagMs: Math.max(await alertingLagMs(this.db), 0) };
    if (!this.queues.isUp) return { queues: null, failures: [], ...known };
    const [queues, failures] = await Promise.all([
      Promise.all(
        QUEUE_NAMES.map(async (name) => ({
          name,
          ...(await this.depthOf(name)),
          workers: services[SERVED_BY[name]],
        })),
      ),
      Promise.all(QUEUE_NAMES.map((name) => this.failuresOf(name))),
    ]);
    const latest = failures.flat().sort((a, b) => b.at - a.at);
    return { queues, failures: latest.slice(0, LATEST_FAILURES), ...known };
  }

  @Get('runs/:id/stages')
  @Route("A run's planning, and each stage's shards and reduce step", {
    access: 'read',
    answer: runStagesSchema,
  })
  async stages(@Param('id', { schema: idSchema }) id: number): Promise<RunStages> {
    return stagesOf(found(await getRun(this.db, id), `run ${id}`), this.queues);
  }

  private async depthOf(name: QueueName) {
    const queue = this.queues.queue(name);
    const counts = await queue.getJobCounts();
    const first = stillThere(await queue.getJobs(['wait', 'prioritized'], 0, 0, true));
    const ages = first.map(({ timestamp, opts }) => Date.now() - timestamp - (opts.delay ?? 0));
    return {
      waiting: counts.waiting + counts.prioritized,
      active: counts.active,
      later: counts.delayed + counts['waiting-children'],
      failed: counts.failed,
      lagMs: Math.max(0, ...ages),
    };
  }

  private async failuresOf(queue: QueueName): Promise<QueuesReport['failures']> {
    const jobs = stillThere(await this.queues.queue(queue).getFailed(0, LATEST_FAILURES - 1));
    return jobs
      .filter((job) => !isShardsFault(job))
      .map((job) => ({
        queue,
        jobId: job.id!,
        runId: (job.data as { runId?: number }).runId ?? null,
        at: job.finishedOn ?? job.timestamp,
        attempts: job.attemptsStarted,
        error: job.failedReason,
      }));
  }
}
