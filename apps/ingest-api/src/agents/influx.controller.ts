import {
  Controller,
  Get,
  Header,
  Post,
  Query,
  Req,
  Res,
  UnprocessableEntityException,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { InputError, LIMITS } from '#domain';
import { LineParser } from '#formats';
import { readBody } from '../http/body.js';
import { Route } from '../http/route.js';
import { Ingest } from '../readings/ingest.js';

/** The InfluxDB that takes both kinds of write. Clients parse this to choose what to send. */
const VERSION = '1.8.10';
const Versioned = () => Header('x-influxdb-version', VERSION);

// Agents add parameters of their own, so unknown ones are ignored.
const lineQuerySchema = z.object({
  db: z.string().optional().describe('Becomes the tag db'),
  bucket: z.string().optional().describe('The same as db'),
  precision: z.string().optional().describe('ns (the default), us, ms, s, m or h'),
});
type LineQuery = z.output<typeof lineQuerySchema>;

const statementQuerySchema = z.object({ q: z.string().optional().describe('The statement') });

const healthSchema = z.object({
  name: z.string(),
  message: z.string(),
  status: z.literal('pass'),
  checks: z.array(z.unknown()),
  version: z.string(),
});

/** Any database may be written to, so there is none to create or list. */
function answerStatement(statement = '') {
  if (/^\s*create\s+database\s/i.test(statement)) return { results: [{ statement_id: 0 }] };
  if (/^\s*show\s+databases\b/i.test(statement))
    return { results: [{ statement_id: 0, series: [{ name: 'databases', columns: ['name'] }] }] };
  throw new InputError(
    'Of InfluxQL, Stillwell answers only CREATE DATABASE and SHOW DATABASES. Read with GET /api/v1/readings.',
  );
}

@Controller()
export class InfluxController {
  private readonly lines = new LineParser();

  constructor(private readonly ingest: Ingest) {}

  @Post('write')
  @Versioned()
  @Route('Write Influx lines. On 400 the good lines are still stored', {
    access: 'write',
    rawBody: 'text/plain',
    protocol: 'influx1',
    status: 204,
  })
  async write(
    @Req() request: FastifyRequest,
    @Query({ schema: lineQuerySchema }) query: LineQuery,
  ): Promise<void> {
    const refusal = await this.store(request, query);
    if (refusal) throw new InputError(refusal.message);
  }

  @Post('api/v2/write')
  @Versioned()
  @Route('Write Influx lines as to InfluxDB 2. On 422 the good lines are still stored', {
    access: 'write',
    rawBody: 'text/plain',
    protocol: 'influx2',
    status: 204,
  })
  async writeV2(
    @Req() request: FastifyRequest,
    @Query({ schema: lineQuerySchema }) query: LineQuery,
  ): Promise<void> {
    const refusal = await this.store(request, query);
    if (refusal?.isPartial) throw new UnprocessableEntityException(refusal.message);
    if (refusal) throw new InputError(refusal.message);
  }

  @Get('ping')
  @Versioned()
  @Route("Influx clients' probe", { access: 'public', status: 204 })
  ping(@Query('verbose') verbose: unknown, @Res({ passthrough: true }) reply: FastifyReply) {
    if (!verbose || verbose === 'false') return undefined;
    void reply.status(200);
    return { version: VERSION };
  }

  @Get('health')
  @Versioned()
  @Route("Influx 2 clients' probe", { access: 'public', answer: healthSchema })
  health(): z.output<typeof healthSchema> {
    return {
      name: 'stillwell',
      message: 'ready for writes',
      status: 'pass',
      checks: [],
      version: VERSION,
    };
  }

  @Get('query')
  @Versioned()
  @Route('Answer the statements that Influx agents send before they write', {
    access: 'write',
    protocol: 'influx1',
  })
  ask(@Query({ schema: statementQuerySchema }) { q }: z.output<typeof statementQuerySchema>) {
    return answerStatement(q);
  }

  @Post('query')
  @Versioned()
  @Route('The same as GET, with the statement in the query or in a form', {
    access: 'write',
    rawBody: 'application/x-www-form-urlencoded',
    protocol: 'influx1',
  })
  async askByForm(
    @Req() request: FastifyRequest,
    @Query({ schema: statementQuerySchema }) { q }: z.output<typeof statementQuerySchema>,
  ) {
    const form = new URLSearchParams((await readBody(request, LIMITS.jsonBytes)).toString());
    return answerStatement(form.get('q') ?? q);
  }

  /** Resolves with what was refused, if anything. */
  private async store(request: FastifyRequest, { db, bucket, precision }: LineQuery) {
    const { parsed, stored } = await this.ingest.write(request, (body) =>
      this.lines.parse(body, {
        db: db || bucket || undefined,
        precision: precision || undefined,
        nowMs: Date.now(),
      }),
    );
    if (parsed.refused === 0) return undefined;
    const isPartial = stored > 0;
    // Telegraf looks for these two phrases to know that sending again will not help.
    const message = `${isPartial ? 'partial write: ' : ''}unable to parse ${parsed.describeErrors('line')}`;
    return { isPartial, message };
  }
}
