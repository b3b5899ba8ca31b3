import { createRoute, createRouter } from '@tanstack/react-router';
import { alertsRoutes } from './pages/alerts/routes.js';
import { exploreRoutes } from './pages/explore/routes.js';
import { importRoutes } from './pages/import/routes.js';
import { jobsRoutes } from './pages/jobs/routes.js';
import { modelsRoutes } from './pages/models/routes.js';
import { overviewRoutes } from './pages/overview/routes.js';
import { reviewRoutes } from './pages/review/routes.js';
import { rulesRoutes } from './pages/rules/routes.js';
import { settingsRoutes } from './pages/settings/routes.js';
import { sourcesRoutes } from './pages/sources/routes.js';
import { Crashed, NotFound } from './shell/crashed.js';
import { rootRoute } from './shell/root.js';

// The session gate draws this one.
const signInRoute = createRoute({ getParentRoute: () => rootRoute, path: '/sign-in' });

export const router = createRouter({
  routeTree: rootRoute.addChildren([
    signInRoute,
    ...overviewRoutes,
    ...alertsRoutes,
    ...sourcesRoutes,
    ...exploreRoutes,
    ...reviewRoutes,
    ...rulesRoutes,
    ...importRoutes,
    ...modelsRoutes,
    ...jobsRoutes,
    ...settingsRoutes,
  ]),
  defaultPreload: 'intent',
  defaultErrorComponent: Crashed,
  defaultNotFoundComponent: NotFound,
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
