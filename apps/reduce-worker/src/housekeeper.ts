import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HOUR, MINUTE, SECOND, durationMs } from '#domain';
import { Background, Config, Logger } from '#platform';
import {
  Database,
  dropAbandonedImports,
  forgetHistory,
  forgetOldFindings,
  limitBacklogs,
  sweepBlocks,
  trimLog,
  vacuumLog,
} from '#storage';

/** Deletes what nothing needs any more. */
@Injectable()
export class Housekeeper implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly background: Background,
    private readonly config: Config,
    private readonly log: Logger,
  ) {}

  onApplicationBootstrap(): void {
    const { background, db } = this;
    const keepMs = durationMs(this.config.env.STILLWELL_KEEP_HISTORY);
    background.every('Trimming the log', 3 * SECOND, () => trimLog(db));
    background.every('Vacuuming the log', 10 * SECOND, () => vacuumLog(db));
    background.every('Sweeping blocks', 3 * SECOND, () => sweepBlocks(db));
    background.every("Limiting connectors' backlogs", 20 * SECOND, async () => {
      for (const warning of await limitBacklogs(db)) this.log.warn(warning);
    });
    background.every('Dropping abandoned imports', MINUTE, () => dropAbandonedImports(db));
    background.every('Forgetting old findings', HOUR, () => forgetOldFindings(db));
    background.every('Forgetting old runs and messages', 6 * HOUR, () => forgetHistory(db, keepMs));
  }
}
