import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { rootRoute } from '../../shell/root.js';
import { param, z } from '../../shell/search.js';
import { periodParams } from '../../ui/period.js';

const searchSchema = z.object({
  select: param.selection,
  ...periodParams,
  method: param.oneOf('knn', 'three-sigma', 'esd', 'mahalanobis'),
  /** The ranking that is being reviewed, and a place in it, from 1. */
  run: param.whole,
  at: param.whole,
});
export type ReviewSearch = z.output<typeof searchSchema>;

export const reviewRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/review',
    validateSearch: searchSchema,
    component: lazyRouteComponent(() => import('./review-page.js'), 'ReviewPage'),
  }),
] as const;
