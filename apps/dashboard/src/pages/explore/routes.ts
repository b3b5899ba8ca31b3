import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { rootRoute } from '../../shell/root.js';
import { optional, param, z } from '../../shell/search.js';
import { periodParams } from '../../ui/period.js';

export const MOST_SHOWN = 12;
export const HORIZONS = ['1h', '6h', '1d', '7d', '30d'] as const;

const searchSchema = z.object({
  /** With `q`, it narrows the list. Without `show`, its first few series are drawn. */
  select: param.selection,
  q: param.text,
  offset: optional(z.int().min(0)),
  show: optional(
    z
      .array(z.object({ metric: z.string(), tags: z.record(z.string(), z.string()) }))
      .max(MOST_SHOWN),
  ),
  ...periodParams,
  layers: optional(z.array(z.enum(['flags', 'labels', 'cleaned', 'outliers']))),
  forecast: param.oneOf(...HORIZONS),
  drag: param.oneOf('mark'),
});
export type ExploreSearch = z.output<typeof searchSchema>;
export type Layer = NonNullable<ExploreSearch['layers']>[number];

export const exploreRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/explore',
    validateSearch: searchSchema,
    component: lazyRouteComponent(() => import('./explore-page.js'), 'ExplorePage'),
  }),
] as const;
