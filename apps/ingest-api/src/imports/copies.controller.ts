import { Body, Controller, Param, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { CopyCheck, CopyProgress, CopyRequest, CopyStart } from '#domain';
import {
  LIMITS,
  copyCheckSchema,
  copyProgressSchema,
  copyRequestSchema,
  copyStartSchema,
  decodePage,
  idSchema,
} from '#domain';
import { Database, beginCopy, checkCopy, copyPage } from '#storage';
import { readBody } from '../http/body.js';
import { Route, found } from '../http/route.js';
import { Importer } from './importer.js';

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
    rawBody: 'application/octet-stream',
    answer: copyProgressSchema,
  })
  add(
    @Param('id', { schema: idSchema }) id: number,
    @Req() request: FastifyRequest,
  ): Promise<CopyProgress> {
    const { importer } = this;
    return importer.inTurn(async () => {
      const [page, batch] = decodePage(await readBody(request, LIMITS.writeBytes));
      const placed = await importer.place(batch);
      return importer.staging((staged) => copyPage(staged, id, page, placed));
    });
  }

  @Post(':id/check')
  @Route("Count the readings in a copy's series", { access: 'write', answer: copyCheckSchema })
  async check(@Param('id', { schema: idSchema }) id: number): Promise<CopyCheck> {
    return found(await checkCopy(this.db, id), `copy ${id}`);
  }
}
