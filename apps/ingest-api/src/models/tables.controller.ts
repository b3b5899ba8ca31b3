import { Controller, Post, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { TrainedModel } from '#algorithms';
import { analysisFor } from '#analyses';
import {
  type ClassifyTableQuery,
  type Run,
  type TrainTableQuery,
  classifyTableQuerySchema,
  durationMs,
  runSchema,
  trainTableQuerySchema,
} from '#domain';
import { Logger, Queues, queueRun } from '#platform';
import { Database, createRun, loadModel, openNextStage } from '#storage';
import { Route, found } from '../http/route.js';
import { RunWaiter } from '../runs/run-waiter.js';
import { workOnTable } from './table-uploads.js';

@Controller('api/v1/tables')
export class TablesController {
  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly waiter: RunWaiter,
    private readonly log: Logger,
  ) {}

  @Post('train')
  @Route('Start a run that trains on an ARFF or CSV table. Answers 202 while it has not ended', {
    access: 'operate',
    rawBody: 'text/plain',
    answer: runSchema,
  })
  async train(
    @Req() upload: FastifyRequest,
    @Query({ schema: trainTableQuerySchema }) query: TrainTableQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Run> {
    const { model, method, seed, wait } = query;
    const request = { kind: 'train-table' as const, model, method, seed };
    const input = await workOnTable(upload, { kind: 'train', query });
    const opened = await this.db.transaction(async (tx) => {
      const created = await createRun(tx, request, analysisFor(request).stages.length);
      return (await openNextStage(tx, created, [input]))!;
    });
    // The run is saved, so the reconciler will queue it if this fails.
    await queueRun(this.queues, opened).catch((error: unknown) =>
      this.log.failed('Queueing a run', error),
    );
    const run = found(await this.waiter.wait(opened.id, durationMs(wait)), `run ${opened.id}`);
    if (run.finishedAt === null)
      void reply.status(202).header('location', `/api/v1/runs/${run.id}`);
    return run;
  }

  @Post('classify')
  @Route('Give an ARFF or CSV table back with its missing labels filled in', {
    access: 'operate',
    rawBody: 'text/plain',
    answer: z.string(),
  })
  async classify(
    @Req() upload: FastifyRequest,
    @Query({ schema: classifyTableQuerySchema }) query: ClassifyTableQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const stored = query.model ? await loadModel(this.db, query.model, query.version) : undefined;
    const model = stored?.body as TrainedModel | undefined;
    const { format, text } = await workOnTable(upload, { kind: 'classify', query, model });
    void reply.type(`text/${format === 'csv' ? 'csv' : 'plain'}; charset=utf-8`);
    return text;
  }
}
