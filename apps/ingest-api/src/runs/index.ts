import type { Parts } from '../http/parts.js';
import { QueuesController } from './queues.controller.js';
import { RunStarter } from './run-starter.js';
import { RunWaiter } from './run-waiter.js';
import { RunsController } from './runs.controller.js';
import { SchedulesController } from './schedules.controller.js';

export const RUNS: Parts = {
  controllers: [RunsController, SchedulesController, QueuesController],
  providers: [RunStarter, RunWaiter],
};
