import type { Parts } from '../http/parts.js';
import { ModelsController } from './models.controller.js';
import { StatesController } from './states.controller.js';
import { TablesController } from './tables.controller.js';

export const MODELS: Parts = {
  controllers: [ModelsController, StatesController, TablesController],
  providers: [],
};
