import { STATUS_CODES } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { InputError } from '#domain';
import { type Logger, QueuesDown } from '#platform';
import { isOutage } from '#storage';

const INPUT_STATUS = { invalid: 400, conflict: 409, 'too-large': 413, unsupported: 415 };

const INFLUX_CODES: Record<number, string | undefined> = {
  400: 'invalid',
  413: 'request too large',
  422: 'unprocessable entity',
  500: 'internal error',
  503: 'unavailable',
};

type ErrorBody = (status: number, message: string) => object | string;

/** Each write protocol has its own error body. Every other route answers an RFC 9457 problem. */
const PROTOCOL_BODIES: Record<string, ErrorBody | undefined> = {
  influx1: (_, error) => ({ error }),
  influx2: (status, message) => ({
    code: INFLUX_CODES[status] ?? STATUS_CODES[status]?.toLowerCase(),
    message,
  }),
  opentsdb: (code, message) => ({ error: { code, message } }),
  // Prometheus logs the body's first line.
  prometheus: (_, message) => `${message}\n`,
};

@Catch()
export class ErrorAnswers implements ExceptionFilter {
  constructor(private readonly log: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    this.send(error, http.getRequest(), http.getResponse());
  }

  send(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
    const route = request.routeOptions.url ?? '';
    const [status, detail] = this.describe(error, `${request.method} ${route}`);
    if (status === 503) void reply.header('retry-after', '1');
    // Fastify would hang up, and a client that is still sending would never read the answer.
    if (status === 413) void reply.removeHeader('connection');
    const body = PROTOCOL_BODIES[request.routeOptions.config.protocol ?? '']?.(status, detail);
    const type = typeof body === 'string' ? 'text/plain; charset=utf-8' : 'application/json';
    void reply
      .status(status)
      .type(body ? type : 'application/problem+json')
      .send(body ?? { type: 'about:blank', title: STATUS_CODES[status], status, detail });
  }

  private describe(error: unknown, task: string): [status: number, detail: string] {
    if (error instanceof InputError) return [INPUT_STATUS[error.kind], error.message];
    if (error instanceof HttpException) return [error.getStatus(), error.message];
    const { statusCode = 500, message = '' } = error as { statusCode?: number; message?: string };
    if (statusCode < 500) return [statusCode, message];

    this.log.failed(task, error);
    // Agents drop their data on most statuses, but send it again on 503.
    if (error instanceof QueuesDown) return [503, 'Redis is not available. Try again.'];
    if (isOutage(error)) return [503, 'The database is not available. Try again.'];
    return [500, 'Stillwell failed on this request. Its log has the cause.'];
  }
}
