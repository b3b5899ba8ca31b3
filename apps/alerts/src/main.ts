import { WebhookPolicy, runService } from '#platform';
import { Courier } from './delivery/courier.js';
import { Mailer } from './delivery/mailer.js';
import { Poster } from './delivery/poster.js';
import { Dispatcher } from './dispatch/dispatcher.js';
import { Evaluators } from './evaluation/evaluators.js';
import { Heartbeat } from './heartbeat.js';

runService('alerts', {
  providers: [Evaluators, Dispatcher, Courier, Poster, Mailer, WebhookPolicy, Heartbeat],
});
