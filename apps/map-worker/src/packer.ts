import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Queues } from '#platform';
import { Database, keepUp } from '#storage';

@Injectable()
export class Packer implements OnApplicationBootstrap {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
  ) {}

  onApplicationBootstrap(): void {
    this.queues.work('pack', 2, { pack: ({ partition }) => keepUp(this.db, partition) });
  }
}
