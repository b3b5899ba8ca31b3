import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { analysisFor } from '#analyses';
import { InputError, type RunRequest, type SeriesRange, timeRange } from '#domain';
import { Logger, Queues, queueRun, runStep } from '#platform';
import {
  type ActiveRun,
  Database,
  type FreshSpan,
  claimPlanning,
  claimReduce,
  findSeries,
  finishRun,
  openNextStage,
  packAll,
  seriesByIds,
  stepContext,
} from '#storage';

/** An automatic run judges new readings among this many earlier ones. */
const AUTOMATIC_HISTORY = 2000;

/** Plans runs and reduces their stages. Each step ends by queueing the next stage's flow. */
@Injectable()
export class Reducer implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly log: Logger,
  ) {}

  onApplicationBootstrap(): void {
    this.queues.work('reduce', 4, {
      plan: ({ runId }) => runStep(this.db, runId, () => this.plan(runId)),
      reduce: ({ runId, stage }) => runStep(this.db, runId, () => this.reduce(runId, stage)),
    });
  }

  private async plan(runId: number): Promise<string> {
    const run = await claimPlanning(this.db, runId);
    if (!run) return 'nothing-to-do';
    const ranges = await (run.scope
      ? this.freshRanges(run.scope)
      : this.selectedRanges(run.request));
    return this.startStage(run, analysisFor(run.request).plan(run.request, ranges));
  }

  private async selectedRanges(request: RunRequest): Promise<SeriesRange[]> {
    const selected = await findSeries(this.db, request.select);
    if (selected.length === 0)
      throw new InputError(`No series matches ${JSON.stringify(request.select)}`);
    // Runs read only blocks, and must see every write that was acknowledged before they began.
    await packAll(this.db, [...new Set(selected.map(({ partition }) => partition))]);
    return selected.map((series) => ({ series, ...timeRange(request) }));
  }

  private async freshRanges(scope: FreshSpan[]): Promise<SeriesRange[]> {
    const spans = new Map(scope.map((span) => [span.id, span]));
    return (await seriesByIds(this.db, [...spans.keys()])).map((series) => {
      const { first, last } = spans.get(series.id)!;
      return { series, from: first, to: last + 1, history: AUTOMATIC_HISTORY };
    });
  }

  private async reduce(runId: number, stage: number): Promise<string> {
    const claim = await claimReduce(this.db, runId, stage);
    if (!claim) return 'nothing-to-do';

    const { run, outputs } = claim;
    const step = analysisFor(run.request).stages[stage];
    const reduced = await step.reduce(run.request, outputs, stepContext(this.db, run));
    if (Array.isArray(reduced)) return this.startStage(run, reduced);
    return (await finishRun(this.db, runId, reduced)) ? 'finished' : 'superseded';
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
