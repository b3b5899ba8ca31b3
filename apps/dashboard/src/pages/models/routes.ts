import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { rootRoute } from '../../shell/root.js';
import { optional, param, z } from '../../shell/search.js';
import { periodParams } from '../../ui/period.js';

const searchSchema = z.object({
  /** The one whose validation is shown. The first by default. */
  model: param.text,
  version: param.whole,
  /** A training run that is being followed. */
  training: param.whole,
  /** What the next classification covers, and the run whose states are shown. */
  select: param.selection,
  ...periodParams,
  run: param.whole,
  offset: optional(z.int().min(0)),
});
export type ModelsSearch = z.output<typeof searchSchema>;

export const modelsRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/models',
    validateSearch: searchSchema,
    component: lazyRouteComponent(() => import('./models-page.js'), 'ModelsPage'),
  }),
] as const;
