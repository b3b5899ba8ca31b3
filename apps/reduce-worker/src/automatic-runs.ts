import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { analysisFor } from '#analyses';
import { SECOND, runRequestSchema } from '#domain';
import { Background, Config, Queues, queueRun } from '#platform';
import { Database, createRun, isAutomaticRunDue, takeAutomaticScope } from '#storage';

const REQUEST = runRequestSchema.parse({ kind: 'rank' });

/** Ranks the series that have gained readings. */
@Injectable()
export class AutomaticRuns implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly background: Background,
    private readonly config: Config,
  ) {}

  onApplicationBootstrap(): void {
    this.background.every('Starting an automatic run', 2 * SECOND, () => this.startIfDue());
  }

  private async startIfDue(): Promise<void> {
    if (!(await isAutomaticRunDue(this.db))) return;
    const run = await this.db.transaction(async (tx) => {
      // Taken even when automatic runs are off, so that the notes do not pile up.
      const scope = await takeAutomaticScope(tx);
      if (scope.length === 0 || !this.config.env.STILLWELL_AUTO_RANK) return undefined;
      return createRun(tx, REQUEST, analysisFor(REQUEST).stages.length, { scope });
    });
    if (run) await queueRun(this.queues, run);
  }
}
