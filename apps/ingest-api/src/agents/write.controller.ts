import { Controller, Post, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { InputError } from '#domain';
import { LineParser, type ParsedWrite, PutParser } from '#formats';
import { Route } from '../http/route.js';
import { Ingest } from '../readings/ingest.js';

const SHOWN_ERRORS = 5;

// Agents add parameters of their own, so unknown ones are ignored.
const lineQuerySchema = z.object({
  db: z.string().optional().describe('Becomes the tag db'),
  bucket: z.string().optional().describe('The same as db'),
  precision: z.string().optional().describe('ns (the default), us, ms, s, m or h'),
});
const putQuerySchema = z.object({
  summary: z.string().optional().describe('If present, answer with counts'),
  details: z.string().optional().describe('If present, answer with counts and errors'),
});

function describeErrors({ errors, refused }: ParsedWrite, item: string): string {
  const shown = errors.toSorted((a, b) => a.item - b.item).slice(0, SHOWN_ERRORS);
  const more = refused > shown.length ? [`and ${refused - shown.length} more`] : [];
  return [...shown.map((error) => `${item} ${error.item}: ${error.cause}`), ...more].join('; ');
}

@Controller()
export class WriteController {
  private readonly lines = new LineParser();
  private readonly puts = new PutParser();

  constructor(private readonly ingest: Ingest) {}

  @Post('write')
  @Route('Write Influx lines. On 400 the good lines are still stored', {
    access: 'write',
    rawBody: 'text/plain',
    protocol: 'influx1',
    status: 204,
  })
  async write(
    @Req() request: FastifyRequest,
    @Query({ schema: lineQuerySchema }) query: z.output<typeof lineQuerySchema>,
  ): Promise<void> {
    const options = {
      db: query.db || query.bucket || undefined,
      precision: query.precision || undefined,
    };
    const { parsed, stored } = await this.ingest.write(request, (body) =>
      this.lines.parse(body, { ...options, nowMs: Date.now() }),
    );
    if (parsed.refused === 0) return;
    // Telegraf looks for these two phrases to know that sending again will not help.
    throw new InputError(
      `${stored > 0 ? 'partial write: ' : ''}unable to parse ${describeErrors(parsed, 'line')}`,
    );
  }

  @Post('api/put')
  @Route('Write OpenTSDB points. On 400 the good points are still stored', {
    access: 'write',
    rawBody: 'application/json',
    protocol: 'opentsdb',
    status: 204,
  })
  async put(
    @Req() request: FastifyRequest,
    @Query({ schema: putQuerySchema }) { summary, details }: z.output<typeof putQuerySchema>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<object | undefined> {
    let refusedPoints: unknown[] = [];
    const { parsed, stored } = await this.ingest.write(request, (body) => {
      const result = this.puts.parse(body);
      refusedPoints = result.parsed.errors.map(({ item }) => result.points[item - 1]);
      return result.parsed;
    });
    if (summary === undefined && details === undefined) {
      if (parsed.refused === 0) return undefined;
      throw new InputError(
        `${stored} stored, ${parsed.refused} refused: ${describeErrors(parsed, 'point')}`,
      );
    }
    void reply.status(parsed.refused > 0 ? 400 : 200);
    const errors = parsed.errors.map(({ item, cause }, i) => ({
      datapoint: refusedPoints[i],
      error: `point ${item}: ${cause}`,
    }));
    return {
      success: stored,
      failed: parsed.refused,
      errors: details === undefined ? undefined : errors,
    };
  }
}
