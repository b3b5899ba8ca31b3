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
import { JSON_TYPE, readingsAnswer, seriesAnswer, streamOf } from './answers.js';
import { flagsIn, reviewOptions, runChart, runQuery } from './engine/native.js';
import { type Find, Queries } from './queries.js';

/** What a long stream's pages of blocks and unpacked readings take, as points. */
const STREAM_POINTS = 1_000_000;

function checkReadings(count: number): void {
  if (count <= LIMITS.readingsPerQuery) return;
  throw new InputError(
    `This asks for about ${count} readings, and the limit is ${LIMITS.readingsPerQuery}. ` +
      'Narrow it with metric, tag, from or to, or export them.',
  );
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
    return this.queries.scan(reply, selectionOf(query), query, async (scanner, series, reserve) => {
      const range = timeRange(query);
      const readings = await scanner.estimate(series, range);
      checkReadings(readings);
      // Of a reading only the value is held, which is a quarter of a point.
      reserve(Math.min(readings, STREAM_POINTS + readings / 4));
      const pieces = scanner.pieces(rangesOf(series, range), reviewOptions(query));
      return readingsAnswer(series, pieces, (review) => flagsIn(query, review));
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
  ): Promise<Readable | string> {
    const { series, step } = await this.queries.scan(
      reply,
      query.select,
      query,
      (scanner, selected, reserve) => runQuery(scanner, selected, query, reserve),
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
  ): Promise<Readable | string> {
    return seriesAnswer(
      await this.queries.scan(reply, selectionOf(query), query, (scanner, series, reserve) =>
        runChart(scanner, series, query, reserve),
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
    async function findAll(find: Find): Promise<Series[]> {
      const all = new Map<number, Series>();
      for (const selection of [selectionOf(query), ...(query.also ?? [])])
        for (const series of await find(selection)) all.set(series.id, series);
      return [...all.values()];
    }
    return this.queries.scan(reply, findAll, query, async (scanner, series, reserve) => {
      reserve(Math.min(await scanner.estimate(series, timeRange(query)), STREAM_POINTS));
      void reply
        .type(type)
        .header('content-disposition', `attachment; filename="readings.${extension}"`);
      return streamOf(write(exported(scanner, series, query)));
    });
  }
}
