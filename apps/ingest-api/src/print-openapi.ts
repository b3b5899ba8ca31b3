// Prints the OpenAPI document with no database, for the dashboard's types.
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { Background, Config, Logger, Queues } from '#platform';
import { Database } from '#storage';
import { describeApi } from './http/openapi.js';
import { PARTS } from './parts.js';

class Preview {}

// A preview constructs nothing, but each dependency must be there by name.
const shared = [Background, Config, Database, Logger, Queues].map((provide) => ({
  provide,
  useValue: {},
}));
const app = await NestFactory.create(
  { ...PARTS, module: Preview, providers: [...shared, ...PARTS.providers] },
  new FastifyAdapter(),
  { preview: true, logger: ['error'] },
);
console.log(JSON.stringify(describeApi(app)));
