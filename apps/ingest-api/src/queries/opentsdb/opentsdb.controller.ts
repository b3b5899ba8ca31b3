// The OpenTSDB 2.x routes that Grafana's data source calls.
import type { Readable } from 'node:stream';
import { Body, Controller, Get, Header, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { InputError, QUERY_LIMITS, type Series, tagsSchema, textSchema } from '#domain';
import { Database, findNames } from '#storage';
import { Route } from '../../http/route.js';
import { JSON_TYPE, streamOf } from '../answers.js';
import { type Result, runPlan } from '../engine/engine.js';
import { type Find, Queries } from '../queries.js';
import { answerJson } from './answer.js';
import { FILTER_HELP, literalsOf, filterSeries } from './filters.js';
import { AGGREGATORS, filtersOf, planOf } from './plan.js';
import {
  type Request,
  type SubQuery,
  parseSelector,
  requestParamsSchema,
  requestSchema,
  switchParam,
} from './request.js';
import { parseTime } from './times.js';

const OPENTSDB = { access: 'read', protocol: 'opentsdb' } as const;
const KINDS = { metrics: 'metric', tagk: 'tagName', tagv: 'tagValue' } as const;

const limitSchema = z.coerce.number().int().min(0).max(QUERY_LIMITS.seriesPerPage).default(25);
const suggestSchema = z.object({
  type: z.enum(['metrics', 'tagk', 'tagv']),
  q: textSchema.or(z.literal('')).default(''),
  max: limitSchema,
});
type Suggest = z.output<typeof suggestSchema>;
const lookupSchema = z.object({ m: textSchema, limit: limitSchema });

const named = { metric: z.string(), tags: tagsSchema };
const resultsSchema = z.array(
  z.looseObject({ ...named, aggregateTags: z.array(z.string()), dps: z.unknown() }),
);
const namesSchema = z.array(z.string());

@Controller('api')
export class OpenTsdbController {
  constructor(
    private readonly db: Database,
    private readonly queries: Queries,
  ) {}

  @Get('query')
  @Header('content-type', JSON_TYPE)
  @Route('Query as OpenTSDB does', { ...OPENTSDB, answer: resultsSchema })
  queryByUrl(
    @Query({ schema: requestParamsSchema }) request: Request,
    @Query('arrays', { schema: switchParam }) arrays: boolean,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Readable> {
    return this.query(request, arrays, reply);
  }

  @Post('query')
  @Header('content-type', JSON_TYPE)
  @Route('Query as OpenTSDB does', { ...OPENTSDB, answer: resultsSchema })
  async query(
    @Body({ schema: requestSchema }) request: Request,
    @Query('arrays', { schema: switchParam }) arrays: boolean,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Readable> {
    const nowMs = Date.now();
    const [from, end] = [request.start, request.end ?? 'now'].map((given) =>
      parseTime(given, nowMs, request.timezone ?? undefined),
    );
    if (end < from) throw new InputError('end: is before start');
    // OpenTSDB's end is inclusive.
    const range = { from, to: end + 1 };

    const results: Result[][] = [];
    for (const query of request.queries) {
      const plan = planOf(query, range, request.msResolution ?? false);
      const select = (find: Find) => this.seriesOf(query, find);
      results.push(
        await this.queries.scan(reply, select, range, (scanner, series, reserve) => {
          const reserveAll = (points: number) => reserve(points * request.queries.length);
          return runPlan(scanner, series, plan, reserveAll, results.flat());
        }),
      );
    }
    return streamOf(answerJson(request, results, arrays));
  }

  @Get('suggest')
  @Route('List names that start with some text', { ...OPENTSDB, answer: namesSchema })
  suggestByUrl(@Query({ schema: suggestSchema }) request: Suggest): Promise<string[]> {
    return this.suggest(request);
  }

  @Post('suggest')
  @Route('List names that start with some text', { ...OPENTSDB, answer: namesSchema })
  async suggest(@Body({ schema: suggestSchema }) { type, q, max }: Suggest): Promise<string[]> {
    const { names } = await findNames(this.db, KINDS[type], {}, { prefix: q, limit: max });
    return names.map(({ name }) => name);
  }

  @Get('search/lookup')
  @Route('List the series that match metric{name=value,…}, where any part may be *', {
    ...OPENTSDB,
    answer: z.looseObject({ results: z.array(z.looseObject(named)), totalResults: z.int() }),
  })
  async lookup(
    @Query({ schema: lookupSchema }) { m, limit }: z.output<typeof lookupSchema>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    const startedAt = Date.now();
    const { metric, first: pairs } = parseSelector(m);
    const isAny = metric === '' || metric === '*';
    // Values given for one name are alternatives.
    const has = ({ tags }: Series, wanted: string) =>
      Object.entries(tags).some(
        ([name, value]) =>
          (wanted === '*' || wanted === name) &&
          pairs.some(
            ([key, text]) => key === wanted && (text === '*' || text.split('|').includes(value)),
          ),
      );
    const known = await this.queries.run(reply, (find) => find(isAny ? {} : { metric }));
    const matching = known.filter((series) => pairs.every(([name]) => has(series, name)));
    return {
      type: 'LOOKUP',
      metric: isAny ? '*' : metric,
      tags: pairs.map(([key, value]) => ({ key, value })),
      limit,
      time: Date.now() - startedAt,
      results: matching.slice(0, limit || QUERY_LIMITS.seriesPerPage).map((series) => ({
        tsuid: series.id.toString(16).toUpperCase().padStart(8, '0'),
        metric: series.metric,
        tags: series.tags,
      })),
      startIndex: 0,
      totalResults: matching.length,
    };
  }

  @Get('aggregators')
  @Route('List the aggregators', { ...OPENTSDB, answer: namesSchema })
  aggregators(): string[] {
    return AGGREGATORS;
  }

  @Get('config/filters')
  @Route('Describe the tag filters', {
    ...OPENTSDB,
    answer: z.record(z.string(), z.object({ examples: z.string(), description: z.string() })),
  })
  filters(): object {
    return FILTER_HELP;
  }

  @Get('version')
  @Route('Name the OpenTSDB version whose API this follows', {
    ...OPENTSDB,
    answer: z.object({ version: z.string() }),
  })
  version(): object {
    return { version: '2.4.0' };
  }

  private async seriesOf(query: SubQuery, find: Find): Promise<Series[]> {
    const { metric, explicitTags } = query;
    const filters = filtersOf(query);
    const candidates = await find({ metric, tags: literalsOf(filters) });
    if (candidates.length === 0) {
      const { total } = await findNames(this.db, 'metric', { metric }, { limit: 1 });
      if (total === 0) throw new InputError(`No such name for 'metrics': '${metric}'`);
    }
    return filterSeries(candidates, filters, explicitTags ?? false);
  }
}
