// Downstream warnings are alerts that name their cause.
import type { Alert, PlacedAlert, Reach, Tags, TimeRange } from '#domain';
import type { Sql } from '../sql.js';
import { PLACE, describeState } from './alerts.js';
import { announce } from './outbox.js';

export function flowLinks(
  db: Sql,
): Promise<{ upstream: string; downstream: string; reach: Reach }[]> {
  return db.query(
    'SELECT upstream, downstream, reach FROM links WHERE reach IS NOT NULL ORDER BY id',
  );
}

/** The alerts that may need to warn, or whose warnings may need to end. */
export async function openCauses(db: Sql): Promise<number[]> {
  const rows = await db.query<{ id: number }>(
    `SELECT a.id FROM links l JOIN alerts a ON md5(a.source) = md5(l.upstream)
     WHERE reach IS NOT NULL AND body ->> 'endedAt' IS NULL AND kind = 'rule' AND verdict = 'event'
     UNION SELECT cause_id FROM alerts WHERE cause_id IS NOT NULL AND state = 'firing'`,
  );
  return rows.map(({ id }) => id);
}

/** The warnings that these alerts have given, but for withdrawn ones. */
export function warningsOf(db: Sql, causeIds: number[]): Promise<PlacedAlert[]> {
  return db.query(
    `SELECT shown(a) AS alert, ${PLACE} FROM alerts a WHERE cause_id = ANY($1) AND overruled IS NULL`,
    [causeIds],
  );
}

/** When an alert's series was known to give readings that cannot be true. */
export function faultSpans(db: Sql, alertId: number, from: number): Promise<TimeRange[]> {
  return db.query(
    `SELECT * FROM (
       SELECT started_at AS "from", coalesce((body ->> 'endedAt')::int8, ${Number.MAX_SAFE_INTEGER}) AS "to" FROM alerts
       WHERE kind = 'rule' AND series_id = (SELECT series_id FROM alerts WHERE id = $1)
         AND fault IN ('sentinel', 'impossible')
     ) spans WHERE "to" > $2 ORDER BY "from"`,
    [alertId, from],
  );
}

/** A source's own series of a metric, whose tags its subscribers may be matching by. */
export async function seriesAt(db: Sql, source: string, metric: string) {
  const [series] = await db.query<{ id: number; tags: Tags }>(
    'SELECT id, tags FROM known_series WHERE md5(source) = md5($1) AND metric = $2 ORDER BY id LIMIT 1',
    [source, metric],
  );
  return series as typeof series | undefined;
}

type Body = Omit<Alert, 'id' | 'acknowledged' | 'overruled'>;

async function report(tx: Sql, id: number, isNew: boolean): Promise<void> {
  await tx.query(
    `INSERT INTO timeline (alert_id, kind, text) SELECT id, 'verdict', ${describeState('body')} FROM alerts WHERE id = $1`,
    [id],
  );
  await announce(tx, [id], isNew);
}

export async function addWarning(
  tx: Sql,
  body: Body,
  { source, seriesId }: { source: string; seriesId?: number },
): Promise<void> {
  const [{ id }] = await tx.query<{ id: number }>(
    `INSERT INTO alerts (kind, cause_id, rule_id, series_id, source, started_at, body)
     VALUES ('warning', $1, $2, $3, $4, $5, $6) RETURNING id`,
    [body.approaching!.causeId, body.ruleId, seriesId, source, body.startedAt, body],
  );
  await report(tx, id, true);
}

export async function reviseWarning(
  tx: Sql,
  id: number,
  body: Body,
  isNews: boolean,
): Promise<void> {
  await tx.query('UPDATE alerts SET body = $2 WHERE id = $1', [id, body]);
  if (isNews) await report(tx, id, false);
}

/** The ruling on its cause becomes the warning's too. */
export async function withdrawWarning(
  tx: Sql,
  id: number,
  ruling: Alert['overruled'],
): Promise<void> {
  await tx.query(
    `WITH noted AS (INSERT INTO timeline (alert_id, kind, text) VALUES ($1, 'answer', $3))
     UPDATE alerts SET overruled = $2, body = jsonb_set(body, '{endedAt}', to_jsonb(now_ms())) WHERE id = $1`,
    [
      id,
      { ...ruling, verdict: 'glitch' },
      `withdrawn, as ${ruling?.by} ruled its cause ${ruling?.verdict}`,
    ],
  );
  await announce(tx, [id], false);
}
