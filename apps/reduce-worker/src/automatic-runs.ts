import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { analysisFor } from '#analyses';
import { SECOND, modelApplies, runRequestSchema } from '#domain';
import { Background, Config, Queues, queueRun } from '#platform';
import {
  type ActiveRun,
  Database,
  type FreshSpan,
  type Sql,
  createRun,
  isAutomaticRunDue,
  latestModels,
  seriesByIds,
  takeAutomaticScope,
} from '#storage';

/** Over many series, drawing samples is most of a ranking's cost. Findings do not depend on them. */
const CROWD = { series: 1000, samples: 3 };

function create(tx: Sql, body: object, scope: FreshSpan[]): Promise<ActiveRun> {
  const request = runRequestSchema.parse(body);
  return createRun(tx, request, analysisFor(request).stages.length, { scope });
}

async function createRound(tx: Sql, scope: FreshSpan[]): Promise<ActiveRun[]> {
  const samples = scope.length > CROWD.series ? CROWD.samples : undefined;
  const runs = [await create(tx, { kind: 'rank', samples }, scope)];
  const models = await latestModels(tx);
  const fresh =
    models.length > 0
      ? await seriesByIds(
          tx,
          scope.map(({ id }) => id),
        )
      : [];
  for (const model of models) {
    const ids = new Set(fresh.filter((series) => modelApplies(model, series)).map(({ id }) => id));
    if (ids.size > 0)
      runs.push(
        await create(
          tx,
          { kind: 'classify', model: model.name, rows: false },
          scope.filter(({ id }) => ids.has(id)),
        ),
      );
  }
  return runs;
}

/** Ranks the series that have gained readings, and classifies those that a model applies to. */
@Injectable()
export class AutomaticRuns implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly background: Background,
    private readonly config: Config,
  ) {}

  onApplicationBootstrap(): void {
    this.background.every('Starting automatic runs', 2 * SECOND, () => this.startIfDue());
  }

  private async startIfDue(): Promise<void> {
    if (!(await isAutomaticRunDue(this.db))) return;
    const runs = await this.db.transaction(async (tx) => {
      // Taken even when automatic runs are off, so that the notes do not pile up.
      const scope = await takeAutomaticScope(tx);
      return scope.length > 0 && this.config.env.STILLWELL_AUTO_RANK ? createRound(tx, scope) : [];
    });
    for (const run of runs) await queueRun(this.queues, run);
  }
}
