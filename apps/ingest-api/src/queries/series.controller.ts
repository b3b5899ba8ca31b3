import { Controller, Get, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  type NamesAnswer,
  type NamesQuery,
  type SeriesAnswer,
  type SeriesQuery,
  type Tags,
  namesAnswerSchema,
  namesQuerySchema,
  selectionOf,
  seriesAnswerSchema,
  seriesQuerySchema,
  textSchema,
  timeRange,
} from '#domain';
import { Database, Scanner, extentsOf, findNames, rangesOf, searchSeries } from '#storage';
import { Route } from '../http/route.js';
import { POINTS_PER_SERIES, Queries } from './queries.js';

@Controller('api/v1')
export class SeriesController {
  constructor(
    private readonly db: Database,
    private readonly queries: Queries,
  ) {}

  @Get('series')
  @Route('Search series, with their units, counts and times', {
    access: 'read',
    answer: seriesAnswerSchema,
  })
  series(
    @Query({ schema: seriesQuerySchema }) query: SeriesQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SeriesAnswer> {
    return this.queries.run(reply, async (_, reserve) => {
      reserve(POINTS_PER_SERIES * query.limit);
      const { total, page } = await searchSeries(this.db, selectionOf(query), query);
      const ranges = rangesOf(page, timeRange());
      const extents = await extentsOf(await Scanner.open(this.db, ranges), ranges);
      return {
        total,
        series: page.map(({ metric, tags, source, unit = null }, i) => ({
          metric,
          tags,
          source: JSON.parse(source) as Tags,
          unit,
          ...extents[i],
        })),
      };
    });
  }

  @Get('metrics')
  @Route('List the metrics of the chosen series', { access: 'read', answer: namesAnswerSchema })
  metrics(@Query({ schema: namesQuerySchema }) query: NamesQuery): Promise<NamesAnswer> {
    return findNames(this.db, 'metric', selectionOf(query), query);
  }

  @Get('tags')
  @Route('List the tag names of the chosen series', { access: 'read', answer: namesAnswerSchema })
  tagNames(@Query({ schema: namesQuerySchema }) query: NamesQuery): Promise<NamesAnswer> {
    return findNames(this.db, 'tagName', selectionOf(query), query);
  }

  @Get('tags/:name')
  @Route("List a tag's values among the chosen series", {
    access: 'read',
    answer: namesAnswerSchema,
  })
  tagValues(
    @Param('name', { schema: textSchema }) name: string,
    @Query({ schema: namesQuerySchema }) query: NamesQuery,
  ): Promise<NamesAnswer> {
    return findNames(this.db, 'tagValue', selectionOf(query), { ...query, ofTag: name });
  }
}
