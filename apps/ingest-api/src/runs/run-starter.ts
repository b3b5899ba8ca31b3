import { Injectable } from '@nestjs/common';
import { analysisFor } from '#analyses';
import { InputError, type RunRequest } from '#domain';
import { Logger, Queues, queueRun } from '#platform';
import { Database, createRun, createScheduledRun } from '#storage';

@Injectable()
export class RunStarter {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly log: Logger,
  ) {}

  /** Returns the new run's id. */
  async start(request: RunRequest, scheduleId: number | null): Promise<number> {
    const stages = analysisFor(request).stages.length;
    const run = await (scheduleId === null
      ? createRun(this.db, request, stages)
      : this.db.transaction((tx) => createScheduledRun(tx, scheduleId, request, stages)));
    if (!run)
      throw new InputError(`Another run of schedule ${scheduleId} is under way`, 'conflict');
    // The run is saved, so the reconciler will queue it if this fails.
    await queueRun(this.queues, run).catch((error: unknown) =>
      this.log.failed('Queueing a run', error),
    );
    return run.id;
  }
}
