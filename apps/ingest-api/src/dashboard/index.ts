import type { Parts } from '../http/parts.js';
import { OverviewController } from './overview.controller.js';
import { PagesController } from './pages.controller.js';

export const DASHBOARD: Parts = {
  controllers: [PagesController, OverviewController],
  providers: [],
};
