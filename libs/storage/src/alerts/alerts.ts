import type { Alert, AlertQuery } from '#domain';
import { type Sql, rowSet } from '../sql.js';

const ALERT = `jsonb_set(body, '{id}', to_jsonb(id))`;

export interface AlertChange {
  seriesId: number;
  alert: Omit<Alert, 'id'>;
  /** Subscribers should hear of this change. */
  announce: boolean;
}

const CHANGES = rowSet('c', {
  rule_id: 'int4',
  series_id: 'int4',
  started_at: 'int8',
  fault: 'text',
  body: 'jsonb',
  announce: 'bool',
});

/**
 * Saves each alert's latest form, and puts the announced ones in the outbox, in the order given.
 * An alert keeps the rule name that it began with, as receivers know it by that.
 */
export async function saveAlerts(tx: Sql, changes: AlertChange[]): Promise<void> {
  if (changes.length === 0) return;
  const rows = changes.map(({ seriesId, alert, announce }) => ({
    rule_id: alert.ruleId,
    series_id: seriesId,
    started_at: alert.startedAt,
    fault: alert.check ?? '',
    body: JSON.stringify(alert),
    announce,
  }));
  await tx.query(
    `WITH c AS (SELECT * FROM ${CHANGES.from}), saved AS (
       INSERT INTO alerts (rule_id, series_id, started_at, body)
       SELECT DISTINCT ON (started_at, rule_id, series_id, fault) rule_id, series_id, started_at, body FROM c
       ORDER BY started_at, rule_id, series_id, fault, nth DESC
       ON CONFLICT (series_id, started_at, fault, rule_id) DO UPDATE
         SET body = jsonb_set(excluded.body, '{rule}', alerts.body -> 'rule')
       RETURNING id, rule_id, series_id, started_at, fault, body -> 'rule' AS rule
     )
     INSERT INTO outbox (alert)
     SELECT jsonb_set(${ALERT}, '{rule}', rule)
     FROM c JOIN saved USING (rule_id, series_id, started_at, fault) WHERE announce ORDER BY nth`,
    CHANGES.values(rows),
  );
}

/** Newest first. */
export async function listAlerts(
  db: Sql,
  { state, verdict, ruleId, before, limit }: AlertQuery,
): Promise<Alert[]> {
  const rows = await db.query<{ alert: Alert }>(
    `SELECT ${ALERT} AS alert FROM alerts
     WHERE ($1::text IS NULL OR state = $1) AND ($2::text IS NULL OR body ->> 'verdict' = $2)
       AND ($3::int8 IS NULL OR rule_id = $3) AND id < $4
     ORDER BY id DESC LIMIT $5`,
    [state, verdict, ruleId, before ?? Number.MAX_SAFE_INTEGER, limit],
  );
  return rows.map(({ alert }) => alert);
}

export async function getAlert(db: Sql, id: number): Promise<Alert | undefined> {
  const [row] = await db.query<{ alert: Alert }>(
    `SELECT ${ALERT} AS alert FROM alerts WHERE id = $1`,
    [id],
  );
  return row?.alert;
}

/** The alerts of a partition's series that are pending or firing. */
export function openAlerts(db: Sql, partition: number): Promise<Omit<AlertChange, 'announce'>[]> {
  return db.query(
    `SELECT series_id AS "seriesId", body AS alert FROM alerts a JOIN series s ON s.id = series_id
     WHERE state IN ('pending', 'firing') AND partition = $1`,
    [partition],
  );
}
