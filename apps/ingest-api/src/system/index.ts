import type { Parts } from '../http/parts.js';
import { Metrics } from './metrics.js';
import { SystemController } from './system.controller.js';

export const SYSTEM: Parts = {
  controllers: [SystemController],
  providers: [Metrics],
};
