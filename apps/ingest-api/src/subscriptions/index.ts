import type { Parts } from '../http/parts.js';
import { AnswerPages } from './answer-pages.controller.js';
import { DeliveriesController } from './deliveries.controller.js';
import { ResidentPages } from './resident-pages.controller.js';
import { ResidentsController } from './residents.controller.js';
import { Residents } from './residents.js';
import { StreamController } from './stream.controller.js';
import { SubscriptionsController } from './subscriptions.controller.js';

export const SUBSCRIPTIONS: Parts = {
  controllers: [
    SubscriptionsController,
    StreamController,
    DeliveriesController,
    ResidentsController,
    ResidentPages,
    AnswerPages,
  ],
  providers: [Residents],
};
