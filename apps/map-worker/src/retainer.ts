import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { SECOND } from '#domain';
import { Background, Logger } from '#platform';
import { Database, applyRetention } from '#storage';

@Injectable()
export class Retainer implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly background: Background,
    private readonly log: Logger,
  ) {}

  onApplicationBootstrap(): void {
    this.background.every('Applying retention', 2 * SECOND, async () => {
      const readings = await applyRetention(this.db);
      if (readings > 0) this.log.info('Retention deleted readings', { readings });
    });
  }
}
