import { Controller, Get, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  type SourceHealthAnswer,
  type SourceHealthQuery,
  sourceHealthAnswerSchema,
  sourceHealthQuerySchema,
  timeRange,
} from '#domain';
import { Database, Scanner, extentsOf, rangesOf, searchSources, seriesOfSources } from '#storage';
import { Route } from '../http/route.js';
import { POINTS_PER_SERIES, Queries } from './queries.js';

@Controller('api/v1/sources/health')
export class SourceHealthController {
  constructor(
    private readonly db: Database,
    private readonly queries: Queries,
  ) {}

  @Get()
  @Route('Search sources, worst first, with their open alerts and latest readings', {
    access: 'read',
    answer: sourceHealthAnswerSchema,
  })
  search(
    @Query({ schema: sourceHealthQuerySchema }) query: SourceHealthQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SourceHealthAnswer> {
    return this.queries.run(reply, async (_, reserve) => {
      const { total, page } = await searchSources(this.db, query);
      reserve(POINTS_PER_SERIES * page.reduce((sum, { series }) => sum + series, 0));
      const latest = await this.latestReadings(page.map(({ source }) => source));
      return {
        total,
        sources: page.map(({ source, ...one }) => ({
          ...one,
          lastReadingAt: latest.get(source) ?? null,
        })),
      };
    });
  }

  private async latestReadings(sources: string[]): Promise<Map<string, number>> {
    const ranges = rangesOf(await seriesOfSources(this.db, sources), timeRange());
    const extents = await extentsOf(await Scanner.open(this.db, ranges), ranges);
    const latest = new Map<string, number>();
    extents.forEach(({ last }, i) => {
      const { source } = ranges[i].series;
      if (last !== null) latest.set(source, Math.max(last, latest.get(source) ?? last));
    });
    return latest;
  }
}
