import type { Parts } from '../http/parts.js';
import { AlertsController } from './alerts.controller.js';
import { RulesController } from './rules.controller.js';
import { SilencesController } from './silences.controller.js';
import { SourcesController } from './sources.controller.js';

export const ALERTS: Parts = {
  controllers: [RulesController, AlertsController, SourcesController, SilencesController],
  providers: [],
};
