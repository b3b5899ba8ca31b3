import type { Readable } from 'node:stream';
import { Body, Controller, Get, Header, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  type ChartQuery,
  type ExportQuery,
  InputError,
  LIMITS,
  type Query as NativeQuery,
  type ReadingsQuery,
  type Series,
  chartAnswerSchema,
  chartQuerySchema,
  exportQuerySchema,
  queryAnswerSchema,
  querySchema,
  readingsAnswerSchema,
  readingsQuerySchema,
  selectionOf,
  timeRange,
} from '#domain';
import { EXPORT_FORMATS, exportRuns } from '#formats';
import { type Scanner, rangesOf } from '#storage';
import { Route } from '../http/route.js';
import { JSON_TYPE, seriesAnswer, streamOf } from './answers.js';
import { collect, collectReadings } from './engine/collectors.js';
import { flagsIn, reviewOptions, runChart, runQuery } from './engine/native.js';
import { Queries } from './queries.js';

function checkReadings(count: number): void {
  if (count <= LIMITS.readingsPerQuery) return;
  throw new InputError(
    `This asks for about ${count} readings, and the limit is ${LIMITS.readingsPerQuery}. ` +
      'Narrow it with metric, tag, from or to, or export them.',
  );
}

async function* readingsOf(scanner: Scanner, series: Series[], query: ReadingsQuery) {
  const pieces = scanner.pieces(rangesOf(series, timeRange(query)), reviewOptions(query));
  for await (const { index, points, review } of collect(pieces, collectReadings(checkReadings))) {
    const { metric, tags } = series[index];
    if (points.t.length > 0) yield { metric, tags, ...points, flags: flagsIn(query, review) };
  }
}

async function* exported(scanner: Scanner, series: Series[], query: ExportQuery) {
  const options = reviewOptions({ ...query, flags: true });
  const pieces = scanner.pieces(rangesOf(series, timeRange(query)), options);
  for await (const { index, readings, review } of pieces)
    yield* exportRuns(series[index], readings, review.flags);
}

@Controller('api/v1')
export class ReadingsController {
  constructor(private readonly queries: Queries) {}

  @Get('readings')
  @Header('content-type', JSON_TYPE)
  @Route('Read series. One with no reading in the range is left out', {
    access: 'read',
    answer: readingsAnswerSchema,
  })
  async readings(
    @Query({ schema: readingsQuerySchema }) query: ReadingsQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Readable> {
    return this.queries.scan(reply, selectionOf(query), query, async (scanner, series) => {
      checkReadings(await scanner.estimate(series, timeRange(query)));
      return seriesAnswer(readingsOf(scanner, series, query));
    });
  }

  @Post('query')
  @Header('content-type', JSON_TYPE)
  @Route('Downsample series, take their rates and combine them', {
    access: 'read',
    answer: queryAnswerSchema,
  })
  async query(
    @Body({ schema: querySchema }) query: NativeQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Readable> {
    const { series, step } = await this.queries.scan(
      reply,
      query.select,
      query,
      (scanner, selected) => runQuery(scanner, selected, query),
    );
    return seriesAnswer(series, { step });
  }

  @Get('chart')
  @Header('content-type', JSON_TYPE)
  @Route('Read series at the resolution of a chart, keeping their spikes', {
    access: 'read',
    answer: chartAnswerSchema,
  })
  async chart(
    @Query({ schema: chartQuerySchema }) query: ChartQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Readable> {
    return seriesAnswer(
      await this.queries.scan(reply, selectionOf(query), query, (scanner, series) =>
        runChart(scanner, series, query),
      ),
    );
  }

  @Get('export')
  @Route('Stream readings as CSV, Parquet, ARFF or OpenTSDB text', { access: 'read' })
  async export(
    @Query({ schema: exportQuerySchema }) query: ExportQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Readable> {
    const { type, extension, write } = EXPORT_FORMATS[query.format];
    return this.queries.scan(reply, selectionOf(query), query, (scanner, series) => {
      void reply
        .type(type)
        .header('content-disposition', `attachment; filename="readings.${extension}"`);
      return streamOf(write(exported(scanner, series, query)));
    });
  }
}
