import { Body, Controller, Delete, Get, Param, Put, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import {
  type Caller,
  type DeletionQuery,
  type DeletionReport,
  type RetentionRequest,
  SERIES_PER_REPORT,
  type Selection,
  type Series,
  type TimeRange,
  deletionQuerySchema,
  deletionReportSchema,
  dryRunQuerySchema,
  idSchema,
  isAllTime,
  retentionPolicySchema,
  retentionRequestSchema,
  selectionOf,
  timeRange,
} from '#domain';
import { Logger } from '#platform';
import {
  Database,
  deleteReadings,
  deleteRetention,
  expiredBy,
  extentsOf,
  governedBy,
  heirsOf,
  listRetention,
  rangesOf,
  setRetention,
} from '#storage';
import { Route, Who, found } from '../http/route.js';
import { Queries } from './queries.js';

/** `counts` has each series' readings. */
function reportOf(series: Series[], counts: number[], dryRun: boolean): DeletionReport {
  return {
    dryRun,
    readings: counts.reduce((sum, count) => sum + count, 0),
    total: series.length,
    series: series
      .slice(0, SERIES_PER_REPORT)
      .map(({ metric, tags }, i) => ({ metric, tags, readings: counts[i] })),
  };
}

/** The series with readings in the range, and any that are empty if that is all of time. */
function onlyAffected(series: Series[], counts: number[], range: TimeRange) {
  const isAffected = (_: unknown, i: number) => isAllTime(range) || counts[i] > 0;
  return { series: series.filter(isAffected), counts: counts.filter(isAffected) };
}

@Controller('api/v1')
export class DeletionController {
  constructor(
    private readonly db: Database,
    private readonly queries: Queries,
    private readonly log: Logger,
  ) {}

  @Delete('readings')
  @Route('Delete series, or a range of their readings', {
    access: 'admin',
    answer: deletionReportSchema,
  })
  async delete(
    @Query({ schema: deletionQuerySchema }) query: DeletionQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
    @Who() caller: Caller,
  ): Promise<DeletionReport> {
    const [selection, range] = [selectionOf(query), timeRange(query)];
    if (query.dryRun) {
      const { series, counts } = await this.affected(reply, selection, range);
      return reportOf(series, counts, true);
    }
    const selected = await this.queries.run(reply, (find) => find(selection));
    const lost = await deleteReadings(this.db, selected, range);
    const { series, counts } = onlyAffected(selected, lost, range);
    const report = reportOf(series, counts, false);
    this.log.info('Deleted readings', {
      by: caller.name,
      selection,
      ...range,
      readings: report.readings,
    });
    return report;
  }

  @Get('retention')
  @Route('List retention policies', {
    access: 'read',
    answer: z.object({ retention: z.array(retentionPolicySchema) }),
  })
  async policies() {
    return { retention: await listRetention(this.db) };
  }

  @Put('retention')
  @Route("Set how long a metric's readings are kept. The answer says what has already expired", {
    access: 'admin',
    answer: deletionReportSchema,
  })
  async retain(
    @Body({ schema: retentionRequestSchema }) { dryRun, ...policy }: RetentionRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<DeletionReport> {
    const governed = () => governedBy(this.db, policy);
    const { series, counts } = await this.affected(reply, governed, expiredBy(policy));
    if (!dryRun) await setRetention(this.db, policy);
    return reportOf(series, counts, dryRun);
  }

  @Delete('retention/:id')
  @Route('Delete a retention policy. The answer says what the other policies then expire', {
    access: 'admin',
    answer: deletionReportSchema,
  })
  async release(
    @Param('id', { schema: idSchema }) id: number,
    @Query({ schema: dryRunQuerySchema }) { dryRun }: { dryRun: boolean },
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<DeletionReport> {
    const policy = (await listRetention(this.db)).find((one) => one.id === id);
    const expired = [];
    for (const [heir, series] of await heirsOf(this.db, found(policy, `retention policy ${id}`)))
      expired.push(await this.affected(reply, () => Promise.resolve(series), expiredBy(heir)));
    if (!dryRun) await deleteRetention(this.db, id);
    return reportOf(
      expired.flatMap(({ series }) => series),
      expired.flatMap(({ counts }) => counts),
      dryRun,
    );
  }

  /** What deleting the range would take. */
  private affected(
    reply: FastifyReply,
    select: Selection | (() => Promise<Series[]>),
    range: TimeRange,
  ) {
    return this.queries.scan(reply, select, range, async (scanner, selected) => {
      const extents = await extentsOf(scanner, rangesOf(selected, range));
      return onlyAffected(
        selected,
        extents.map(({ count }) => count),
        range,
      );
    });
  }
}
