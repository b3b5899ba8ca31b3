import { Body, Controller, Param, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { CopyCheck, CopyPage, CopyProgress, CopyRequest, CopyStart } from '#domain';
import {
  Batch,
  InputError,
  LIMITS,
  copyCheckSchema,
  copyPageSchema,
  copyProgressSchema,
  copyRequestSchema,
  copyStartSchema,
  idSchema,
  messageOf,
  seriesKey,
} from '#domain';
import { Database, beginCopy, checkCopy, copyPage } from '#storage';
import { readBody } from '../http/body.js';
import { Route, found } from '../http/route.js';
import { Importer } from './importer.js';

function parsePage(body: Buffer): CopyPage {
  try {
    return copyPageSchema.parse(JSON.parse(body.toString()));
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? z.prettifyError(error).slice(0, 500) : messageOf(error);
    throw new InputError(`The body is not a page of readings: ${cause}`);
  }
}

function toBatch({ series }: CopyPage): Batch {
  const batch = new Batch(series.reduce((count, { t }) => count + t.length, 0));
  for (const { metric, tags, t, v } of series) {
    const index = batch.addSeries(seriesKey(metric, tags));
    for (let i = 0; i < t.length; i++) batch.add(index, t[i], v[i]);
  }
  return batch;
}

/** The server's side of `stillwell migrate`. */
@Controller('api/v1/copies')
export class CopiesController {
  constructor(
    private readonly db: Database,
    private readonly importer: Importer,
  ) {}

  @Post()
  @Route('Begin or resume copying a table of another database', {
    access: 'write',
    answer: copyStartSchema,
  })
  begin(@Body({ schema: copyRequestSchema }) request: CopyRequest): Promise<CopyStart> {
    return beginCopy(this.db, request);
  }

  @Post(':id/pages')
  @Route("Store a table's next rows", {
    access: 'write',
    rawBody: 'application/json',
    answer: copyProgressSchema,
  })
  add(
    @Param('id', { schema: idSchema }) id: number,
    @Req() request: FastifyRequest,
  ): Promise<CopyProgress> {
    const { importer } = this;
    return importer.inTurn(async () => {
      const page = parsePage(await readBody(request, LIMITS.writeBytes));
      const placed = await importer.place(toBatch(page));
      return importer.staging((staged) => copyPage(staged, id, page, placed));
    });
  }

  @Post(':id/check')
  @Route("Count the readings in a copy's series", { access: 'write', answer: copyCheckSchema })
  async check(@Param('id', { schema: idSchema }) id: number): Promise<CopyCheck> {
    return found(await checkCopy(this.db, id), `copy ${id}`);
  }
}
