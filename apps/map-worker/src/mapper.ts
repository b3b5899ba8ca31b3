import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { analysisFor } from '#analyses';
import { Queues, runStep } from '#platform';
import { Database, type ShardKey, claimShard, saveShard, stepContext } from '#storage';

// One shard computes while the others wait for Postgres.
const SHARDS_AT_ONCE = 3;

@Injectable()
export class Mapper implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
  ) {}

  onApplicationBootstrap(): void {
    this.queues.work('map', SHARDS_AT_ONCE, {
      map: (key) => runStep(this.db, key.runId, () => this.map(key)),
    });
  }

  private async map(key: ShardKey): Promise<string> {
    const claim = await claimShard(this.db, key);
    if (!claim) return 'nothing-to-do';

    const { run, input } = claim;
    const stage = analysisFor(run.request).stages[key.stage];
    const mapped = await stage.map(run.request, input, stepContext(this.db, run));
    // A stalled attempt can wake after its replacement has finished.
    return (await saveShard(this.db, key, mapped)) ? 'saved' : 'superseded';
  }
}
