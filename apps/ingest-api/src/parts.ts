import { Tokens, WebhookPolicy } from '#platform';
import { AGENTS } from './agents/index.js';
import { ALERTS } from './alerts/index.js';
import { DASHBOARD } from './dashboard/index.js';
import type { Parts } from './http/parts.js';
import { IMPORTS } from './imports/index.js';
import { MODELS } from './models/index.js';
import { PEOPLE } from './people/index.js';
import { QUERIES } from './queries/index.js';
import { Ingest } from './readings/ingest.js';
import { REVIEW } from './review/index.js';
import { RUNS } from './runs/index.js';
import { SUBSCRIPTIONS } from './subscriptions/index.js';
import { SYSTEM } from './system/index.js';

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
  DASHBOARD,
];

export const PARTS: Parts = {
  controllers: areas.flatMap((area) => area.controllers),
  providers: [Ingest, Tokens, WebhookPolicy, ...areas.flatMap((area) => area.providers)],
};
