import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { rootRoute } from '../../shell/root.js';
import { idParams, param, z } from '../../shell/search.js';

const searchSchema = z.object({
  tab: param.text,
  state: param.oneOf('queued', 'running', 'done', 'failed', 'cancelled'),
  automatic: param.flag,
  scheduleId: param.whole,
  before: param.whole,
});
export type JobsSearch = z.output<typeof searchSchema>;

export const jobsRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/jobs',
    validateSearch: searchSchema,
    component: lazyRouteComponent(() => import('./jobs-page.js'), 'JobsPage'),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/jobs/$id',
    params: idParams,
    component: lazyRouteComponent(() => import('./run-page.js'), 'RunPage'),
  }),
] as const;
