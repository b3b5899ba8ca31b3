import { Controller, Post, Query, Req, ServiceUnavailableException } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import {
  type ImportOptions,
  type ImportReport,
  LIMITS,
  importOptionsSchema,
  importReportSchema,
} from '#domain';
import { readFile } from '#formats';
import { Logger } from '#platform';
import { Database, StagedImport } from '#storage';
import { bodyChunks } from '../http/body.js';
import { Route } from '../http/route.js';
import { Ingest } from '../readings/ingest.js';

/** Each can hold a database connection for long, and live writes must keep theirs. */
const IMPORTS_AT_ONCE = 6;

@Controller('api/v1/imports')
export class ImportsController {
  private running = 0;

  constructor(
    private readonly db: Database,
    private readonly ingest: Ingest,
    private readonly log: Logger,
  ) {}

  @Post()
  @Route('Import a CSV or SRML file, whole or not at all', {
    access: 'write',
    rawBody: 'text/csv',
    status: 201,
    answer: importReportSchema,
  })
  async create(
    @Req() request: FastifyRequest,
    @Query({ schema: importOptionsSchema }) options: ImportOptions,
  ): Promise<ImportReport> {
    if (this.running >= IMPORTS_AT_ONCE)
      throw new ServiceUnavailableException(`${IMPORTS_AT_ONCE} imports are running. Try again.`);
    this.running++;
    let staged: StagedImport | undefined;
    try {
      const { db, ingest } = this;
      const target = (staged = await StagedImport.begin(db));
      const report = await readFile(
        bodyChunks(request, LIMITS.importBytes),
        options,
        async (batch) => {
          await target.add({ batch, places: await ingest.series.place(batch.series, false) });
        },
      );
      await target.publish(options);
      return report;
    } finally {
      this.running--;
      // What this fails to drop, the reconciler does.
      await staged?.end().catch((error: unknown) => this.log.failed('Ending an import', error));
    }
  }
}
