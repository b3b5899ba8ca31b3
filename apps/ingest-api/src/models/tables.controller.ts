import { Controller, Post, Query, Req, Res, ServiceUnavailableException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { TrainedModel } from '#algorithms';
import { analysisFor, labelledTable, labelsByMethod, labelsByModel } from '#analyses';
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
import { readTable, withLabels } from './table-files.js';

/** A table above this size may take a few hundred megabytes. */
const LARGE_BYTES = 4 * 1024 * 1024;

@Controller('api/v1/tables')
export class TablesController {
  private isBusy = false;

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
    const opened = await this.inTurn(upload, async () => {
      const input = labelledTable(await readTable(upload), query);
      return this.db.transaction(async (tx) => {
        const created = await createRun(tx, request, analysisFor(request).stages.length);
        return (await openNextStage(tx, created, [input]))!;
      });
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
    return this.inTurn(upload, async () => {
      const table = await readTable(upload);
      const labels = stored
        ? labelsByModel(stored.body as TrainedModel, table, query.label)
        : labelsByMethod(query, table);
      const text = await withLabels(table, labels);
      void reply.type(`text/${table.format === 'csv' ? 'csv' : 'plain'}; charset=utf-8`);
      return text;
    });
  }

  /** One table at a time, unless it is known to be small. */
  private async inTurn<T>({ headers }: FastifyRequest, work: () => Promise<T>): Promise<T> {
    if (Number(headers['content-length']) < LARGE_BYTES && !headers['content-encoding'])
      return work();
    if (this.isBusy)
      throw new ServiceUnavailableException('Another table is being read. Try again.');
    this.isBusy = true;
    try {
      return await work();
    } finally {
      this.isBusy = false;
    }
  }
}
