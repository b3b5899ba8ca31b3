import { type Alert, OWN_APP, type Overview } from '#domain';
import type { Sql } from '../sql.js';

const SHOWN = 50;

type Group = keyof Overview['open'];

async function openAlerts(db: Sql): Promise<Overview['open']> {
  const rows = await db.query<{ group: Group; total: number; alert: Alert }>(
    `WITH grouped AS (
       SELECT id, acknowledged IS NOT NULL AS is_answered,
         array_position('{critical,warning,info}', body ->> 'severity') AS mildness,
         CASE WHEN state = 'pending' THEN 'pending' WHEN verdict = 'sensor-fault' THEN 'faults'
           WHEN body ->> 'condition' = 'silent' THEN 'silent' ELSE 'events' END AS "group"
       FROM alerts WHERE state IN ('pending', 'firing')
     ), ranked AS (
       SELECT id, "group", count(*) OVER (PARTITION BY "group") AS total,
         row_number() OVER (PARTITION BY "group" ORDER BY mildness, is_answered, id DESC) AS place
       FROM grouped
     )
     SELECT "group", total, (SELECT shown(a) FROM alerts a WHERE a.id = ranked.id) AS alert
     FROM ranked WHERE place <= $1 ORDER BY place`,
    [SHOWN],
  );
  const of = (group: Group) => {
    const own = rows.filter((row) => row.group === group);
    return { total: own[0]?.total ?? 0, alerts: own.map(({ alert }) => alert) };
  };
  return {
    events: of('events'),
    faults: of('faults'),
    silent: of('silent'),
    pending: of('pending'),
  };
}

export async function readOverview(db: Sql, since: number): Promise<Overview> {
  const [rest] = await db.query<Omit<Overview, 'open'>>(
    `SELECT json_build_object(
         'events', count(*) FILTER (WHERE verdict = 'event'),
         'faults', count(*) FILTER (WHERE verdict = 'sensor-fault'),
         'held', count(*) FILTER (WHERE body ->> 'verdict' = 'glitch' AND verdict = 'glitch')) AS week,
       EXISTS (SELECT FROM known_series WHERE tags <> $2) AS "hasSeries",
       EXISTS (SELECT FROM rules) AS "hasRules",
       EXISTS (SELECT FROM rules WHERE body -> 'when' -> 'silent' IS NOT NULL) AS "hasSilenceRules",
       EXISTS (SELECT FROM subscriptions) AS "hasSubscriptions"
     FROM alerts WHERE kind = 'rule' AND started_at >= $1`,
    [since, { app: OWN_APP }],
  );
  return { open: await openAlerts(db), ...rest };
}
