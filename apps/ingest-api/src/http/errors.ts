import { STATUS_CODES } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { InputError } from '#domain';
import { type Logger, QueuesDown } from '#platform';
import { isOutage } from '#storage';

const INPUT_STATUS = { invalid: 400, conflict: 409, 'too-large': 413, unsupported: 415 };

/** Each write protocol has its own error body. Every other route answers an RFC 9457 problem. */
const PROTOCOL_BODIES: Record<string, ((status: number, message: string) => object) | undefined> = {
  influx1: (_, error) => ({ error }),
  opentsdb: (code, message) => ({ error: { code, message } }),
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
    const body = PROTOCOL_BODIES[request.routeOptions.config.protocol ?? '']?.(status, detail);
    void reply
      .status(status)
      .type(body ? 'application/json' : 'application/problem+json')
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
