import { maxHeaderSize } from 'node:http';
import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { FastifyAdapter as BoardAdapter } from '@bull-board/fastify';
import cookies from '@fastify/cookie';
import files from '@fastify/static';
import { type DynamicModule, type NestApplicationOptions } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { OpenAPIObject } from '@nestjs/swagger';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { type Config, Logger, Queues, Tokens } from '#platform';
import { Database } from '#storage';
import { Metrics } from '../system/metrics.js';
import { QUEUES_PATH, checkAccess } from './access.js';
import { auditChanges } from './audit.js';
import { parseBody } from './body.js';
import { ErrorAnswers } from './errors.js';
import { describeApi } from './openapi.js';
import { Validation } from './validation.js';

function serveOpenApi(app: NestFastifyApplication, fastify: FastifyInstance): void {
  let document: OpenAPIObject | undefined;
  fastify.get(
    '/api/openapi.json',
    { config: { access: 'read' } },
    () => (document ??= describeApi(app)),
  );
}

async function serveQueueBoard(queues: Queues, fastify: FastifyInstance): Promise<void> {
  const serverAdapter = new BoardAdapter().setBasePath(QUEUES_PATH);
  createBullBoard({
    serverAdapter,
    // Runs are cancelled through the API. A paused or emptied queue would stall them silently.
    queues: queues.all.map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })),
    options: { uiConfig: { boardTitle: 'Stillwell' } },
  });
  await fastify.register(async (board) => {
    // Its page asks for fonts from another site, which has no business knowing of ours.
    board.addHook('onRequest', (_, reply, next) => {
      void reply.header(
        'content-security-policy',
        "default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'",
      );
      next();
    });
    await board.register(serverAdapter.registerPlugin(), { prefix: QUEUES_PATH });
  });
}

export async function createServer(
  root: DynamicModule,
  options: NestApplicationOptions,
  { env }: Config,
): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    trustProxy: env.STILLWELL_TRUSTED_PROXIES.length > 0 && env.STILLWELL_TRUSTED_PROXIES,
    // The schemas limit a name's length, and say so.
    routerOptions: { maxParamLength: maxHeaderSize, ignoreTrailingSlash: true },
    frameworkErrors: (error: Error, request: FastifyRequest, reply: FastifyReply) =>
      errors.send(error, request, reply),
  });
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    ...options,
    bodyParser: false,
  });
  const fastify: FastifyInstance = app.getHttpAdapter().getInstance();
  const errors: ErrorAnswers = new ErrorAnswers(app.get(Logger));
  const metrics = app.get(Metrics);
  const check = checkAccess(app.get(Tokens));

  fastify.addHook('onRequest', (request, reply, next) => {
    // Fastify refuses a malformed type, and InfluxDB 1's Go client sends an empty one.
    if (!request.headers['content-type']?.includes('/')) delete request.headers['content-type'];
    check(request, reply).then(
      () => next(),
      (error: unknown) => errors.send(error, request, reply),
    );
  });
  fastify.addHook('onResponse', (request, reply, next) => {
    metrics.observe(request, reply);
    next();
  });
  auditChanges(fastify, app.get(Database), app.get(Logger));
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', parseBody);
  app.useGlobalFilters(errors).useGlobalPipes(new Validation());
  serveOpenApi(app, fastify);
  // First, as it brings its own copy of the next plugin.
  await serveQueueBoard(app.get(Queues), fastify);
  await fastify.register(files, { serve: false, preCompressed: true });
  await fastify.register(cookies, { hook: false });

  await app.listen(env.STILLWELL_PORT, env.STILLWELL_HOST);
  return app;
}
