import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { rootRoute } from '../../shell/root.js';
import { idParams, optional, param, z } from '../../shell/search.js';

const searchSchema = z.object({
  state: param.oneOf('pending', 'firing', 'resolved', 'suppressed'),
  verdict: param.oneOf('event', 'sensor-fault', 'silent', 'glitch', 'finding'),
  ruleId: param.whole,
  tags: optional(z.record(z.string(), z.string())),
  before: param.whole,
});
export type AlertsSearch = z.output<typeof searchSchema>;

export const alertsRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/alerts',
    validateSearch: searchSchema,
    component: lazyRouteComponent(() => import('./alerts-page.js'), 'AlertsPage'),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/alerts/$id',
    params: idParams,
    validateSearch: z.object({
      from: param.whole,
      to: param.whole,
      beside: optional(z.array(z.string())),
    }),
    component: lazyRouteComponent(() => import('./alert-page.js'), 'AlertPage'),
  }),
] as const;
