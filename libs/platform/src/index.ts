export { Background } from './background.js';
export { Config } from './config.js';
export { Logger } from './logger.js';
export type { Loop } from './loop.js';
export { Queues, QueuesDown } from './queues.js';
export { leadJobId, queueRun, runStep } from './run-jobs.js';
export { runService } from './service.js';
export { Tokens } from './tokens.js';
export { WebhookPolicy } from './webhook-policy.js';
