import { Tokens, WebhookPolicy, runService } from '#platform';
import { AlertsController } from './alerts/alerts.controller.js';
import { RulesController } from './alerts/rules.controller.js';
import { SourcesController } from './alerts/sources.controller.js';
import { SubscriptionsController } from './alerts/subscriptions.controller.js';
import { createServer } from './http/server.js';
import { ImportsController } from './readings/imports.controller.js';
import { Ingest } from './readings/ingest.js';
import { ReadingsController } from './readings/readings.controller.js';
import { WriteController } from './readings/write.controller.js';
import { RunWaiter } from './runs/run-waiter.js';
import { RunsController } from './runs/runs.controller.js';
import { Metrics } from './system/metrics.js';
import { SystemController } from './system/system.controller.js';
import { TokensController } from './system/tokens.controller.js';

const controllers = [
  WriteController,
  ImportsController,
  ReadingsController,
  RunsController,
  RulesController,
  AlertsController,
  SourcesController,
  SubscriptionsController,
  TokensController,
  SystemController,
];
const providers = [Ingest, RunWaiter, Metrics, Tokens, WebhookPolicy];

runService('ingest-api', { controllers, providers }, createServer);
