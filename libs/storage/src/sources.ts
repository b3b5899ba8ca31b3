// A source is what sensors are mounted on. It exists as the `source` of its series.
import { type Coordinates, type Series, type Source, type Upstream, durationMs } from '#domain';
import { SERIES_COLUMNS } from './series.js';
import type { Sql } from './sql.js';

/** A place with no sensors is listed once it has a location, as it can be warned. */
export const SOURCES = `
  SELECT source, coalesce(series, 0) AS series, location, "retiredAt"
  FROM (SELECT source, count(*) AS series, max(retired_at) AS "retiredAt" FROM known_series GROUP BY source) s
    FULL JOIN locations USING (source)`;

export function listSources(db: Sql): Promise<Source[]> {
  return db.query<Source>(
    `SELECT source::json AS tags, series, location, "retiredAt" FROM (${SOURCES}) s ORDER BY source`,
  );
}

export async function locateSource(
  db: Sql,
  source: string,
  location: Coordinates | null,
): Promise<void> {
  if (!location) await db.query('DELETE FROM locations WHERE md5(source) = md5($1)', [source]);
  else
    await db.query(
      'INSERT INTO locations VALUES ($1, $2) ON CONFLICT (md5(source)) DO UPDATE SET location = $2',
      [source, location],
    );
}

/** Returns how many series it has. */
export async function retireSource(db: Sql, source: string): Promise<number> {
  const retired = await db.query(
    'UPDATE series SET retired_at = now_ms() WHERE md5(source) = md5($1) RETURNING id',
    [source],
  );
  return retired.length;
}

export function seriesOfSources(db: Sql, sources: string[]): Promise<Series[]> {
  return db.query<Series>(
    `SELECT s.* FROM unnest($1::text[]) wanted,
       LATERAL (SELECT ${SERIES_COLUMNS} FROM known_series WHERE md5(source) = md5(wanted) OFFSET 0) s
     ORDER BY id`,
    [sources],
  );
}

/** By series id, the series of the same metric at each source that is linked upstream of it. */
export async function findUpstream(db: Sql, ids: number[]): Promise<Map<number, Upstream[]>> {
  const rows = await db.query<Series & { below: number; travelTime: string }>(
    `SELECT d.id AS below, l.travel_time AS "travelTime", u.*
     FROM series d JOIN links l ON l.downstream = d.source, LATERAL (
       SELECT ${SERIES_COLUMNS} FROM known_series WHERE md5(source) = md5(l.upstream) AND metric = d.metric OFFSET 0) u
     WHERE d.id = ANY($1) ORDER BY l.id, u.id`,
    [ids],
  );
  const upstream = new Map<number, Upstream[]>();
  for (const { below, travelTime, ...series } of rows) {
    upstream.set(below, [
      ...(upstream.get(below) ?? []),
      { series, travelMs: durationMs(travelTime) },
    ]);
  }
  return upstream;
}
