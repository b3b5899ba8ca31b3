import { Controller, Get, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  type NamesAnswer,
  type NamesQuery,
  type Series,
  type SeriesAnswer,
  type SeriesQuery,
  type Tags,
  formatSeries,
  namesAnswerSchema,
  namesQuerySchema,
  selectionOf,
  seriesAnswerSchema,
  seriesQuerySchema,
  textSchema,
  timeRange,
} from '#domain';
import { Database, extentsOf, findSeries, rangesOf } from '#storage';
import { Route } from '../http/route.js';
import { Queries } from './queries.js';

function search(all: Series[], text: string): Series[] {
  const words = text.toLowerCase().split(/\s+/);
  return all.filter((series) => {
    const name = formatSeries(series).toLowerCase();
    return words.every((word) => name.includes(word));
  });
}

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
  async series(
    @Query({ schema: seriesQuerySchema }) query: SeriesQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SeriesAnswer> {
    const { q, offset, limit } = query;
    const selected = await findSeries(this.db, selectionOf(query));
    const matching = q ? search(selected, q) : selected;
    const page = matching.slice(offset, offset + limit);
    const extents = await this.queries.scan(reply, page, {}, (scanner) =>
      extentsOf(scanner, rangesOf(page, timeRange())),
    );
    return {
      total: matching.length,
      series: page.map(({ metric, tags, source, unit = null }, i) => ({
        metric,
        tags,
        source: JSON.parse(source) as Tags,
        unit,
        ...extents[i],
      })),
    };
  }

  @Get('metrics')
  @Route('List the metrics of the chosen series', { access: 'read', answer: namesAnswerSchema })
  metrics(@Query({ schema: namesQuerySchema }) query: NamesQuery): Promise<NamesAnswer> {
    return this.names(query, ({ metric }) => [metric]);
  }

  @Get('tags')
  @Route('List the tag names of the chosen series', { access: 'read', answer: namesAnswerSchema })
  tagNames(@Query({ schema: namesQuerySchema }) query: NamesQuery): Promise<NamesAnswer> {
    return this.names(query, ({ tags }) => Object.keys(tags));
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
    return this.names(query, ({ tags }) => (Object.hasOwn(tags, name) ? [tags[name]] : []));
  }

  private async names(query: NamesQuery, namesOf: (series: Series) => string[]) {
    const counts = new Map<string, number>();
    for (const series of await findSeries(this.db, selectionOf(query)))
      for (const name of namesOf(series)) counts.set(name, (counts.get(name) ?? 0) + 1);
    const text = query.q?.toLowerCase() ?? '';
    const names = [...counts.keys()].filter((name) => name.toLowerCase().includes(text)).sort();
    return {
      total: names.length,
      names: names.slice(0, query.limit).map((name) => ({ name, series: counts.get(name)! })),
    };
  }
}
