import { Controller, Post, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { InputError } from '#domain';
import { PutParser } from '#formats';
import { Route } from '../http/route.js';
import { Ingest } from '../readings/ingest.js';

// Agents add parameters of their own, so unknown ones are ignored.
const putQuerySchema = z.object({
  summary: z.string().optional().describe('If present, answer with counts'),
  details: z.string().optional().describe('If present, answer with counts and errors'),
});

@Controller()
export class OpenTsdbController {
  private readonly puts = new PutParser();

  constructor(private readonly ingest: Ingest) {}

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
      refusedPoints = result.refusedPoints;
      return result.parsed;
    });
    if (summary === undefined && details === undefined) {
      if (parsed.refused === 0) return undefined;
      throw new InputError(parsed.describeOutcome(stored, 'point'));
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
