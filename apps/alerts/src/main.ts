import { WebhookPolicy, runService } from '#platform';
import { Courier } from './delivery/courier.js';
import { EmailChannel } from './delivery/email.js';
import { WebhookChannel } from './delivery/webhook.js';
import { Evaluators } from './evaluation/evaluators.js';

runService('alerts', {
  providers: [Evaluators, Courier, WebhookChannel, EmailChannel, WebhookPolicy],
});
