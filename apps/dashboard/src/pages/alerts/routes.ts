import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { rootRoute } from '../../shell/root.js';
import { optional, param, z } from '../../shell/search.js';

export const alertsRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/alerts',
    validateSearch: z.object({
      state: param.oneOf('pending', 'firing', 'resolved', 'suppressed'),
      verdict: param.oneOf('event', 'sensor-fault', 'glitch', 'finding'),
      ruleId: param.whole,
      tags: optional(z.record(z.string(), z.string())),
      before: param.whole,
    }),
    component: lazyRouteComponent(() => import('./alerts-page.js'), 'AlertsPage'),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/alerts/$id',
    params: { parse: ({ id }) => ({ id: Number(id) }) },
    validateSearch: z.object({ from: param.whole, to: param.whole }),
    component: lazyRouteComponent(() => import('./alert-page.js'), 'AlertPage'),
  }),
] as const;
