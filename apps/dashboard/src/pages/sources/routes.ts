import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { rootRoute } from '../../shell/root.js';
import { param, z } from '../../shell/search.js';

const searchSchema = z.object({
  q: param.text,
  health: param.oneOf('event', 'approaching', 'silent', 'sensor-fault', 'pending', 'calm'),
  offset: param.whole,
});
export type SourcesSearch = z.output<typeof searchSchema>;

export const sourcesRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/sources',
    validateSearch: searchSchema,
    component: lazyRouteComponent(() => import('./sources-page.js'), 'SourcesPage'),
  }),
] as const;
