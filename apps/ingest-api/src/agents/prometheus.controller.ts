import { Controller, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { InputError } from '#domain';
import { RemoteWriteParser } from '#formats';
import { Route } from '../http/route.js';
import { Ingest } from '../readings/ingest.js';

@Controller()
export class PrometheusController {
  private readonly parser = new RemoteWriteParser();

  constructor(private readonly ingest: Ingest) {}

  @Post('api/v1/write')
  @Route('Prometheus remote write 1.0. On 400 the good samples are still stored', {
    access: 'write',
    rawBody: 'application/x-protobuf',
    protocol: 'prometheus',
    status: 204,
  })
  async write(@Req() request: FastifyRequest): Promise<void> {
    // Read as 1.0, a 2.0 message would seem empty, and be acknowledged.
    const [, message] = /proto="?([\w.]+)/i.exec(request.headers['content-type'] ?? '') ?? [];
    if (message !== undefined && message !== 'prometheus.WriteRequest') {
      throw new InputError(
        'Only remote write 1.0 is supported. Set protobuf_message to prometheus.WriteRequest.',
        'unsupported',
      );
    }
    const { parsed, stored } = await this.ingest.write(request, (body) => this.parser.parse(body));
    if (parsed.refused > 0) throw new InputError(parsed.describeOutcome(stored, 'series'));
  }
}
