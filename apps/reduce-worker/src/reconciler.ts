import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { SECOND } from '#domain';
import { Background, Queues, leadJobId, queueRun } from '#platform';
import { type ActiveRun, Database, activeRuns, countSetback, dueUpkeep, endRun } from '#storage';

/** A step that keeps killing its worker must not be queued for ever. */
const MAX_SETBACKS = 5;

/** Compares Postgres with the queues and adds what is missing, so that losing Redis loses no work. */
@Injectable()
export class Reconciler implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly background: Background,
  ) {}

  onApplicationBootstrap(): void {
    const { background, db } = this;
    background.every('Queueing packs', SECOND, () => this.queuePacks());
    background.every('Reconciling runs', 2 * SECOND, async () => {
      for (const run of await activeRuns(db, SECOND)) await this.reconcile(run);
    });
  }

  private async queuePacks(): Promise<void> {
    const jobs = (await dueUpkeep(this.db)).map(({ partition }) => ({
      name: 'pack' as const,
      data: { partition },
      opts: { jobId: `pack-${partition}`, removeOnComplete: true, removeOnFail: true },
    }));
    await this.queues.add('pack', jobs);
  }

  private async reconcile(run: ActiveRun): Promise<void> {
    const queue = this.queues.queue('reduce');
    const job = await queue.getJob(leadJobId(run));
    const state = await job?.getState();
    if (job && state !== 'completed' && state !== 'failed' && state !== 'unknown') return;

    // An ended job would block its id. It cannot go while another of its shards is being mapped.
    if (job && !(await queue.remove(leadJobId(run)))) return;
    if (state === 'failed' && (await countSetback(this.db, run.id)) > MAX_SETBACKS) {
      await endRun(this.db, run.id, {
        state: 'failed',
        error: `Gave up after repeated failures: ${job?.failedReason}`,
      });
      return;
    }
    // Shards that are already done answer at once.
    await queueRun(this.queues, run);
  }
}
