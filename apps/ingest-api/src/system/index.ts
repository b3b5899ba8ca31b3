import type { Parts } from '../http/parts.js';
import { Metrics } from './metrics.js';
import { SystemController } from './system.controller.js';
import { TokensController } from './tokens.controller.js';

export const SYSTEM: Parts = {
  controllers: [TokensController, SystemController],
  providers: [Metrics],
};
