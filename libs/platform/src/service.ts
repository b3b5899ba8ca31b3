// Starts and stops a service. Every app's main.ts is one call into here.
import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import type {
  DynamicModule,
  INestApplicationContext,
  ModuleMetadata,
  NestApplicationOptions,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { SECOND, type ServiceName, messageOf } from '#domain';
import { Database, HEARTBEAT_MS, beat, signOff } from '#storage';
import { Background } from './background.js';
import { Config } from './config.js';
import { Logger } from './logger.js';
import { Queues } from './queues.js';
import { restWhenIdle } from './rest.js';

const DRAIN_MS = 8 * SECOND;

type CreateApp = (
  root: DynamicModule,
  options: NestApplicationOptions,
  config: Config,
) => Promise<INestApplicationContext>;

class RootModule {}

const createWorker: CreateApp = (root, options) =>
  NestFactory.createApplicationContext(root, options);

async function start(name: ServiceName, parts: ModuleMetadata, create: CreateApp) {
  const config = new Config(process.env);
  const log = new Logger(name, config.env.STILLWELL_LOG_LEVEL);
  const queues = new Queues(config.env.REDIS_URL, log);
  const db = await Database.open(config.env.DATABASE_URL).catch((error: unknown) => {
    throw new Error(`cannot open the database: ${messageOf(error)}`);
  });
  const background = new Background(queues, log);
  const shared = [config, log, db, queues, background].map((useValue) => ({
    provide: useValue.constructor,
    useValue,
  }));
  const root = { ...parts, module: RootModule, providers: [...shared, ...(parts.providers ?? [])] };
  const app = await create(root, { logger: log.forNest(), abortOnError: false }, config);

  const instance = randomUUID();
  background.every('The heartbeat', HEARTBEAT_MS, async () => {
    await beat(db, instance, name);
    if (config.env.STILLWELL_ALIVE_FILE) await writeFile(config.env.STILLWELL_ALIVE_FILE, instance);
  });
  restWhenIdle(() => db.rest().catch((error: unknown) => log.failed('Resting', error)));
  log.info('Started');
  return async () => {
    await app.close();
    await signOff(db, instance);
    queues.disconnect();
    await db.close();
    log.info('Stopped');
  };
}

/** Providers can inject `Config`, `Logger`, `Database`, `Queues` and `Background`. */
export function runService(name: ServiceName, parts: ModuleMetadata, create = createWorker): void {
  const fail = (error: unknown) => {
    console.error(`${name}: ${messageOf(error)}`);
    process.exit(1);
  };
  const started = start(name, parts, create).catch(fail);
  let stopping = false;
  const stop = () => {
    if (stopping) return;
    stopping = true;
    // Everything acknowledged is already in Postgres, so cutting a slow drain short loses nothing.
    setTimeout(() => process.exit(0), DRAIN_MS);
    started.then((close) => close()).then(() => process.exit(0), fail);
  };
  // The supervisor's channel closes even when it is killed outright.
  for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.on(event, stop);
  if (process.connected === false) stop();
}
