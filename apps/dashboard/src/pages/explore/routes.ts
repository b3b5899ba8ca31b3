import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { rootRoute } from '../../shell/root.js';
import { param, z } from '../../shell/search.js';

export const exploreRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/explore',
    validateSearch: z.object({ select: param.selection, from: param.whole, to: param.whole }),
    component: lazyRouteComponent(() => import('./explore-page.js'), 'ExplorePage'),
  }),
] as const;
