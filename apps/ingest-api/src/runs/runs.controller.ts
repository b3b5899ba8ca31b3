import { Readable } from 'node:stream';
import { Body, Controller, Delete, Get, Headers, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { analysisFor } from '#analyses';
import {
  InputError,
  type Page,
  type Run,
  type RunRequest,
  durationMs,
  durationSchema,
  idSchema,
  pageSchema,
  rankRowSchema,
  scoreRowSchema,
  backtestRowSchema,
  runRequestSchema,
  runSchema,
} from '#domain';
import { type Row, toCsv } from '#formats';
import { Logger, Queues, queueRun } from '#platform';
import { Database, createRun, deleteRun, endRun, getRun, listRuns, readRunPages } from '#storage';
import { Route, found } from '../http/route.js';
import { RunWaiter } from './run-waiter.js';

const waitSchema = z.strictObject({
  wait: durationSchema.default('0s').describe('How long to wait for the run to end'),
});
type Wait = z.output<typeof waitSchema>;

async function* asOneArray(pages: AsyncIterable<string>): AsyncGenerator<string> {
  let opening = '[';
  for await (const page of pages) {
    yield opening + page.slice(1, -1);
    opening = ',';
  }
  yield opening === '[' ? '[]' : ']';
}

async function* parsed(pages: AsyncIterable<string>): AsyncGenerator<Row[]> {
  for await (const page of pages) yield JSON.parse(page) as Row[];
}

@Controller('api/v1/runs')
export class RunsController {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly waiter: RunWaiter,
    private readonly log: Logger,
  ) {}

  @Post()
  @Route('Start a run. Answers 202 while it has not ended', {
    access: 'operate',
    answer: runSchema,
  })
  async create(
    @Body({ schema: runRequestSchema }) request: RunRequest,
    @Query({ schema: waitSchema }) { wait }: Wait,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Run> {
    const created = await createRun(this.db, request, analysisFor(request).stages.length);
    // The run is saved, so the reconciler will queue it if this fails.
    await queueRun(this.queues, created).catch((error: unknown) =>
      this.log.failed('Queueing a run', error),
    );
    const run = await this.get(created.id, { wait });
    if (run.finishedAt === null)
      void reply.status(202).header('location', `/api/v1/runs/${run.id}`);
    return run;
  }

  @Get()
  @Route('List runs, newest first', {
    access: 'read',
    answer: z.object({ runs: z.array(runSchema) }),
  })
  async list(@Query({ schema: pageSchema }) page: Page) {
    return { runs: await listRuns(this.db, page) };
  }

  @Get(':id')
  @Route("A run's state, progress and summary", { access: 'read', answer: runSchema })
  async get(
    @Param('id', { schema: idSchema }) id: number,
    @Query({ schema: waitSchema }) { wait }: Wait,
  ): Promise<Run> {
    return found(await this.waiter.wait(id, durationMs(wait)), `run ${id}`);
  }

  @Get(':id/rows')
  @Route("A finished run's rows. Accept: text/csv gives CSV", {
    access: 'read',
    answer: z.array(z.union([rankRowSchema, scoreRowSchema, backtestRowSchema])),
  })
  async rows(
    @Param('id', { schema: idSchema }) id: number,
    @Headers() { accept }: { accept?: string },
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Readable> {
    const run = found(await getRun(this.db, id), `run ${id}`);
    if (run.state !== 'done') {
      throw new InputError(
        `Run ${id} has no rows: its state is ${run.state}${run.error ? `. ${run.error}` : ''}`,
        'conflict',
      );
    }
    const pages = readRunPages(this.db, id);
    const isCsv = accept?.includes('text/csv');
    void reply.type(isCsv ? 'text/csv; charset=utf-8' : 'application/json; charset=utf-8');
    const text = isCsv
      ? toCsv(analysisFor(run.request as RunRequest).columns, parsed(pages))
      : asOneArray(pages);
    return Readable.from(text, { objectMode: false });
  }

  @Post(':id/cancel')
  @Route('Cancel a run. One that has ended stays as it is', {
    access: 'operate',
    answer: runSchema,
  })
  async cancel(@Param('id', { schema: idSchema }) id: number): Promise<Run> {
    await endRun(this.db, id, { state: 'cancelled' });
    return found(await getRun(this.db, id), `run ${id}`);
  }

  @Delete(':id')
  @Route('Delete a run and its rows', { access: 'operate', status: 204 })
  async remove(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    found(await deleteRun(this.db, id), `run ${id}`);
  }
}
