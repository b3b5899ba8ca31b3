import { Tokens, WebhookPolicy, runService } from '#platform';
import { AGENTS } from './agents/index.js';
import { ALERTS } from './alerts/index.js';
import { IMPORTS } from './imports/index.js';
import { MODELS } from './models/index.js';
import { PEOPLE } from './people/index.js';
import { QUERIES } from './queries/index.js';
import { REVIEW } from './review/index.js';
import { RUNS } from './runs/index.js';
import { SUBSCRIPTIONS } from './subscriptions/index.js';
import { SYSTEM } from './system/index.js';
import { createServer } from './http/server.js';
import { Ingest } from './readings/ingest.js';

const areas = [
  AGENTS,
  IMPORTS,
  QUERIES,
  REVIEW,
  RUNS,
  MODELS,
  ALERTS,
  SUBSCRIPTIONS,
  PEOPLE,
  SYSTEM,
];
const controllers = areas.flatMap((area) => area.controllers);
const providers = [Ingest, Tokens, WebhookPolicy, ...areas.flatMap((area) => area.providers)];

runService('ingest-api', { controllers, providers }, createServer);
