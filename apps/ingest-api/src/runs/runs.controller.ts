import { Readable } from 'node:stream';
import { Body, Controller, Delete, Get, Headers, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { analysisFor } from '#analyses';
import {
  FORECAST_ROWS,
  InputError,
  type RunQuery,
  type Run,
  type RunRequest,
  durationMs,
  durationSchema,
  idSchema,
  runQuerySchema,
  classifyRowSchema,
  trainRowSchema,
  rankRowSchema,
  scoreRowSchema,
  backtestRowSchema,
  runRequestSchema,
  runSchema,
} from '#domain';
import { type Row, toCsv } from '#formats';
import { Database, deleteRun, endRun, getRun, listRuns, readRunPages } from '#storage';
import { Route, found } from '../http/route.js';
import { RunStarter } from './run-starter.js';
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
    private readonly starter: RunStarter,
    private readonly waiter: RunWaiter,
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
    return this.start(request, null, { wait }, reply);
  }

  @Post(':id/retry')
  @Route(
    'Start a failed or cancelled run again, as a new run. Answers 202 while it has not ended',
    { access: 'operate', answer: runSchema },
  )
  async retry(
    @Param('id', { schema: idSchema }) id: number,
    @Query({ schema: waitSchema }) { wait }: Wait,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Run> {
    const { state, automatic, request, scheduleId } = found(await getRun(this.db, id), `run ${id}`);
    if (state !== 'failed' && state !== 'cancelled')
      throw new InputError(
        `Run ${id} is ${state}. Only a failed or cancelled run can be retried`,
        'conflict',
      );
    if (automatic)
      throw new InputError(
        `Run ${id} was automatic, and which readings it covered is not kept. Start a run with a selection instead`,
        'conflict',
      );
    return this.start(request as RunRequest, scheduleId, { wait }, reply);
  }

  @Get()
  @Route('List runs, newest first', {
    access: 'read',
    answer: z.object({ runs: z.array(runSchema) }),
  })
  async list(@Query({ schema: runQuerySchema }) query: RunQuery) {
    return { runs: await listRuns(this.db, query) };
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
    answer: z.array(
      z.union([
        rankRowSchema,
        scoreRowSchema,
        backtestRowSchema,
        trainRowSchema,
        classifyRowSchema,
        ...FORECAST_ROWS,
      ]),
    ),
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

  private async start(
    request: RunRequest,
    scheduleId: number | null,
    wait: Wait,
    reply: FastifyReply,
  ): Promise<Run> {
    const run = await this.get(await this.starter.start(request, scheduleId), wait);
    if (run.finishedAt === null)
      void reply.status(202).header('location', `/api/v1/runs/${run.id}`);
    return run;
  }
}
