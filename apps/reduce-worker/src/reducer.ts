import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { type Result, analysisFor } from '#analyses';
import type { Finding } from '#domain';
import { Logger, Queues, queueRun, runStep } from '#platform';
import {
  type ActiveRun,
  Database,
  claimPlanning,
  claimReduce,
  finishRun,
  openNextStage,
  packAll,
  publishNewFindings,
  stepContext,
} from '#storage';
import { StoreCatalog } from './catalog.js';
import { Scheduler } from './scheduler.js';

/** A summary lists this many findings, and counts the rest. */
const LISTED_FINDINGS = 1000;

/** Plans runs and reduces their stages. Each step ends by queueing the next stage's flow. */
@Injectable()
export class Reducer implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly scheduler: Scheduler,
    private readonly log: Logger,
  ) {}

  onApplicationBootstrap(): void {
    this.queues.work('reduce', 4, {
      plan: ({ runId }) => runStep(this.db, runId, () => this.plan(runId)),
      reduce: ({ runId, stage }) => runStep(this.db, runId, () => this.reduce(runId, stage)),
      tick: ({ scheduleId }) => this.scheduler.tick(scheduleId),
    });
  }

  private async plan(runId: number): Promise<string> {
    const run = await claimPlanning(this.db, runId);
    if (!run) return 'nothing-to-do';
    const catalog = new StoreCatalog(this.db, run.scope);
    const inputs = await analysisFor(run.request).plan(run.request, catalog);
    // Runs read only blocks, and must see every write that was acknowledged before they began.
    if (!run.automatic) await packAll(this.db, [...catalog.partitions]);
    return this.startStage(run, inputs);
  }

  private async reduce(runId: number, stage: number): Promise<string> {
    const claim = await claimReduce(this.db, runId, stage);
    if (!claim) return 'nothing-to-do';

    const { run, outputs } = claim;
    const step = analysisFor(run.request).stages[stage];
    const reduced = await step.reduce(run.request, outputs, stepContext(this.db, run));
    return Array.isArray(reduced) ? this.startStage(run, reduced) : this.finish(run, reduced);
  }

  private async finish(run: ActiveRun, { summary, pages }: Result): Promise<string> {
    const { findings } = summary as { findings?: Finding[] };
    // Publishing again adds nothing, so doing it first means that a crash neither loses nor repeats one.
    if (findings?.length && (run.automatic || run.scheduleId !== null))
      await publishNewFindings(this.db, run, findings);
    const listed = findings && {
      findingCount: findings.length,
      findings: findings.slice(0, LISTED_FINDINGS),
    };
    const result = { summary: { ...summary, ...listed }, pages };
    return (await finishRun(this.db, run.id, result)) ? 'finished' : 'superseded';
  }

  private async startStage(run: ActiveRun, inputs: unknown[]): Promise<string> {
    const opened = await openNextStage(this.db, run, inputs);
    if (!opened) return 'superseded';
    // The stage is saved, so the reconciler will queue it if this fails.
    await queueRun(this.queues, opened).catch((error: unknown) =>
      this.log.failed('Queueing a stage', error),
    );
    return 'stage-opened';
  }
}
