import { setFlagsFromString } from 'node:v8';
import { Injectable, ServiceUnavailableException } from '@nestjs/common';
import { type Batch, InputError } from '#domain';
import { Logger } from '#platform';
import { Database, type PlacedBatch, StagedImport } from '#storage';
import { Ingest } from '../readings/ingest.js';

// V8 sees a file's first rows being kept as a sample, and would then allocate all later rows as
// long-lived, which takes 1.8 times the CPU. The flag makes no difference to `/write`.
setFlagsFromString('--no-allocation-site-pretenuring');

/** Each takes memory, and can hold a database connection for long; live writes must keep theirs. */
const IMPORTS_AT_ONCE = 6;

/** What files and copied tables share. */
@Injectable()
export class Importer {
  private running = 0;

  constructor(
    private readonly db: Database,
    private readonly ingest: Ingest,
    private readonly log: Logger,
  ) {}

  async inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (this.running >= IMPORTS_AT_ONCE)
      throw new ServiceUnavailableException(`${IMPORTS_AT_ONCE} imports are running. Try again.`);
    this.running++;
    return work().finally(() => this.running--);
  }

  /** Whatever `work` stages and does not publish is dropped. */
  async staging<T>(work: (staged: StagedImport) => Promise<T>): Promise<T> {
    const staged = await StagedImport.begin(this.db);
    try {
      return await work(staged);
    } finally {
      // What this fails to drop, the reconciler does.
      await staged.end().catch((error: unknown) => this.log.failed('Ending an import', error));
    }
  }

  async place(batch: Batch): Promise<PlacedBatch> {
    const places = await this.ingest.series.place(batch.series, false, (_, cause) => {
      throw new InputError(cause, 'conflict');
    });
    return { batch, places };
  }
}
