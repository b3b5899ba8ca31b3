import { type SourceHealth, type SourceHealthQuery, healthSchema } from '#domain';
import { wordPatterns } from './query/search.js';
import { SOURCES } from './sources.js';
import type { Sql } from './sql.js';

type Row = Omit<SourceHealth, 'lastReadingAt'> & { source: string };

/** Worst first, then by name. An end of a link is listed even if nothing is measured there. */
export async function searchSources(
  db: Sql,
  { q, health, isLinked, limit, offset }: SourceHealthQuery,
): Promise<{ total: number; page: Row[] }> {
  const [found] = await db.query<{ total: number; page: Row[] }>(
    `WITH open AS (
       SELECT id, source, body, array_position($1::text[], CASE
         WHEN state = 'pending' THEN 'pending' WHEN verdict = 'sensor-fault' THEN 'sensor-fault'
         WHEN kind = 'warning' THEN 'approaching' WHEN body ->> 'condition' = 'silent' THEN 'silent'
         ELSE 'event' END) AS mildness
       FROM alerts WHERE state IN ('pending', 'firing')
     ), troubled AS (
       SELECT source, count(*) AS alerts, min(mildness) AS mildness,
         (array_agg(id ORDER BY mildness, array_position('{critical,warning,info}', body ->> 'severity'), id DESC))[1] AS worst,
         (array_agg(id ORDER BY body -> 'approaching' -> 'earliest') FILTER (WHERE body ? 'approaching'))[1] AS warning
       FROM open GROUP BY source
     ), linked AS (
       SELECT DISTINCT unnest(ARRAY[upstream, downstream]) AS source, true AS is_linked FROM links
     ), matching AS (
       SELECT * FROM (${SOURCES}) s FULL JOIN linked USING (source) LEFT JOIN troubled USING (source)
       WHERE ($2::text IS NULL OR coalesce($1[mildness], 'calm') = $2)
         AND ($3::bool IS NULL OR coalesce(is_linked, false) = $3)
         AND ($4::text[] IS NULL OR (
           SELECT string_agg(key || '=' || value, ' ') FROM json_each_text(source::json)) ~ ALL ($4))
     ), page AS (
       SELECT *, row_number() OVER (ORDER BY mildness, source COLLATE "C") AS place
       FROM matching ORDER BY place LIMIT $5 OFFSET $6
     )
     SELECT (SELECT count(*) FROM matching) AS total, coalesce(json_agg(json_build_object(
         'source', source, 'tags', source::json, 'series', coalesce(series, 0), 'location', location,
         'retiredAt', "retiredAt", 'health', coalesce($1[mildness], 'calm'), 'openAlerts', coalesce(alerts, 0),
         'worst', (SELECT shown(a) FROM alerts a WHERE id = worst),
         'warning', (SELECT shown(a) FROM alerts a WHERE id = warning)) ORDER BY place), '[]') AS page
     FROM page`,
    [healthSchema.options, health, isLinked, wordPatterns(q), limit, offset],
  );
  return found;
}
