// The web apps that report measurements.
import { CONNECTOR_LIMITS } from '#domain';
import type { Sql } from '../sql.js';

export interface WebApp {
  /** Its connector's, if it has one. */
  id?: number;
  name: string;
  origins?: string[] | null;
}

export async function findWebApp(db: Sql, key: string): Promise<WebApp | undefined> {
  const [app] = await db.query<WebApp>(
    `SELECT id, name, settings->'origins' AS origins FROM connectors WHERE key = $1 AND NOT paused`,
    [key],
  );
  return app;
}

/** Adds as many of the distinct `wanted` as the app has room for, and returns all its metrics. */
export async function admitBrowserMetrics(
  db: Sql,
  app: string,
  wanted: string[],
): Promise<string[]> {
  const [{ metrics }] = await db.query<{ metrics: string[] }>(
    `INSERT INTO browser_metrics AS b VALUES ($1, ($2::text[])[:$3])
     ON CONFLICT (app) DO UPDATE SET metrics =
       (b.metrics || ARRAY(SELECT m FROM unnest($2::text[]) m WHERE m <> ALL(b.metrics)))[:$3]
     RETURNING metrics`,
    [app, wanted, CONNECTOR_LIMITS.browserMetrics],
  );
  return metrics;
}
