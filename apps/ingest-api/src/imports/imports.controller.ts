import { Controller, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import {
  type Batch,
  type ImportOptions,
  type ImportReport,
  InputError,
  LIMITS,
  importOptionsSchema,
  importReportSchema,
  quote,
  withMapping,
} from '#domain';
import { readFile } from '#formats';
import { Database, findMapping } from '#storage';
import { bodyChunks } from '../http/body.js';
import { Route } from '../http/route.js';
import { readApart } from './binary-files.js';
import { Importer } from './importer.js';

const UPLOAD = {
  access: 'write',
  rawBody: 'application/octet-stream',
  answer: importReportSchema,
} as const;

@Controller('api/v1/imports')
export class ImportsController {
  constructor(
    private readonly db: Database,
    private readonly importer: Importer,
  ) {}

  @Post()
  @Route('Import a file. One that is refused stores nothing', { ...UPLOAD, status: 201 })
  create(
    @Req() request: FastifyRequest,
    @Query({ schema: importOptionsSchema }) options: ImportOptions,
  ): Promise<ImportReport> {
    const { importer } = this;
    return importer.inTurn(() =>
      importer.staging(async (staged) => {
        const store = async (batch: Batch) => staged.add(await importer.place(batch));
        const { report, facts } = await this.read(request, options, store);
        await staged.publish(options, facts);
        return report;
      }),
    );
  }

  @Post('preview')
  @Route('Show what an import would make of a file, and store nothing', UPLOAD)
  preview(
    @Req() request: FastifyRequest,
    @Query({ schema: importOptionsSchema }) options: ImportOptions,
  ): Promise<ImportReport> {
    return this.importer.inTurn(
      async () => (await this.read(request, options, async () => {})).report,
    );
  }

  private async read(
    request: FastifyRequest,
    given: ImportOptions,
    store: (batch: Batch) => Promise<void>,
  ) {
    let options = given;
    if (given.mapping !== undefined) {
      const mapping = await findMapping(this.db, given.mapping);
      if (!mapping) throw new InputError(`There is no mapping ${quote(given.mapping)}`);
      options = withMapping(given, mapping.options);
    }
    return readFile(bodyChunks(request, LIMITS.importBytes), options, {
      store,
      readBinary: readApart,
    });
  }
}
