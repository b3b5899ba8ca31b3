import { Outlet, createRootRoute, retainSearchParams } from '@tanstack/react-router';
import { Layout } from './layout.js';
import { param, z } from './search.js';
import { SessionGate } from './session-gate.js';

export const rootRoute = createRootRoute({
  validateSearch: z.object({ tz: param.text }),
  search: { middlewares: [retainSearchParams(['tz'])] },
  component: () => (
    <SessionGate>
      <Layout>
        <Outlet />
      </Layout>
    </SessionGate>
  ),
});
