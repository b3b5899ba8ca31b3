import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { rootRoute } from '../../shell/root.js';
import { idParams, optional, param, z } from '../../shell/search.js';
import { periodParams } from '../../ui/period.js';

const backtestSchema = z.object({
  ...periodParams,
  /** All time was asked for, however many readings that is. */
  all: param.flag,
  /** The series on the chart, by its key. */
  series: param.text,
  zoom: optional(z.object({ from: z.int(), to: z.int() })),
});
export type BacktestSearch = z.output<typeof backtestSchema>;

export const rulesRoutes = [
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/rules',
    validateSearch: z.object({ q: param.text }),
    component: lazyRouteComponent(() => import('./rules-page.js'), 'RulesPage'),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/rules/new',
    validateSearch: backtestSchema.extend({ select: param.selection }),
    component: lazyRouteComponent(() => import('./rule-page.js'), 'NewRulePage'),
  }),
  createRoute({
    getParentRoute: () => rootRoute,
    path: '/rules/$id',
    params: idParams,
    validateSearch: backtestSchema,
    component: lazyRouteComponent(() => import('./rule-page.js'), 'RulePage'),
  }),
] as const;
