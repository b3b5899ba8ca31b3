import type { Parts } from '../http/parts.js';
import { RunWaiter } from './run-waiter.js';
import { RunsController } from './runs.controller.js';

export const RUNS: Parts = { controllers: [RunsController], providers: [RunWaiter] };
