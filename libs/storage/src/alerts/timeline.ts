import type { StoredTimelineEntry, TimelineEntry } from '#domain';
import { type Sql, rowSet } from '../sql.js';

export interface Note extends Pick<TimelineEntry, 'kind' | 'text'> {
  alertId: number;
  subscriptionId?: number;
  deliveryId?: number;
}

const NOTES = rowSet('n', {
  alertId: 'int8',
  subscriptionId: 'int4',
  deliveryId: 'int8',
  kind: 'text',
  text: 'text',
});

export async function addToTimeline(tx: Sql, notes: Note[]): Promise<void> {
  if (notes.length === 0) return;
  await tx.query(
    `INSERT INTO timeline (alert_id, subscription_id, delivery_id, kind, text)
     SELECT ${NOTES.names} FROM ${NOTES.from} ORDER BY nth`,
    NOTES.values(notes as Required<Note>[]),
  );
}

/** What concerns everyone, and what concerns these subscriptions, with each delivery attempt. */
export function readTimeline(
  db: Sql,
  alertId: number,
  subscriptionIds: number[],
): Promise<StoredTimelineEntry[]> {
  return db.query(
    `WITH own AS (
       SELECT * FROM timeline WHERE alert_id = $1 AND (subscription_id IS NULL OR subscription_id = ANY($2))
     )
     SELECT at, kind, subscription_id AS "subscriptionId", delivery_id AS "deliveryId", text,
       got_through AS "gotThrough"
     FROM (
       SELECT id, 0 AS attempt, at, kind, subscription_id, delivery_id, text, false AS got_through
       FROM own
       UNION ALL
       SELECT id, attempt, t.at, 'attempt', subscription_id, delivery_id,
         'attempt ' || attempt || coalesce(' failed: ' || error, ' got through'), error IS NULL
       FROM own JOIN attempts t USING (delivery_id) WHERE kind = 'message'
     ) entries ORDER BY at, id, attempt`,
    [alertId, subscriptionIds],
  );
}

/** The subscriptions that an alert's timeline names, deleted ones too. */
export async function subscriptionsInTimeline(
  db: Sql,
  alertId: number,
  limit: number,
): Promise<number[]> {
  const rows = await db.query<{ id: number }>(
    `SELECT DISTINCT subscription_id AS id FROM timeline
     WHERE alert_id = $1 AND subscription_id IS NOT NULL ORDER BY 1 LIMIT $2`,
    [alertId, limit],
  );
  return rows.map(({ id }) => id);
}
