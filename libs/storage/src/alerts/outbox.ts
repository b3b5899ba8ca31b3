import type { PlacedAlert } from '#domain';
import type { Database } from '../database.js';
import { type Sql, IMPATIENTLY, LOCKS } from '../sql.js';
import { PLACE } from './alerts.js';

const ALERTS_PER_DISPATCH = 500;

/**
 * One at a time for whatever changes recipients or a group's queue of messages. Deliveries are
 * therefore numbered in commit order, and a stream can follow their ids.
 */
export function dispatching<T>(db: Database, work: (tx: Sql) => Promise<T>): Promise<T> {
  return db.transaction(async (tx) => {
    await tx.query(`SELECT ${IMPATIENTLY}, pg_advisory_xact_lock($1)`, [LOCKS.dispatch]);
    return work(tx);
  });
}

export async function isDispatchDue(db: Sql): Promise<boolean> {
  const [{ due }] = await db.query<{ due: boolean }>(
    `SELECT EXISTS (SELECT FROM outbox)
       OR coalesce((SELECT min(due_at) FROM recipients WHERE due_at IS NOT NULL) <= now_ms(), false) AS due`,
  );
  return due;
}

/** Tells the dispatcher to look at these alerts as they stand. */
export async function announce(tx: Sql, ids: number[], isNew: boolean): Promise<void> {
  await tx.query('INSERT INTO outbox (alert_id, is_new) SELECT unnest($1::int8[]), $2', [
    ids,
    isNew,
  ]);
}

export interface Announcement extends PlacedAlert {
  outboxId: number;
  isNew: boolean;
  /** Several rules on one series each find the same sensor fault. These are its earlier alerts. */
  twins: number[];
}

/** The oldest announcements, but only one for a rule on a series, so that each is told in turn. */
export function nextAnnouncements(tx: Sql, kind?: 'warning'): Promise<Announcement[]> {
  return tx.query(
    `WITH taken AS (
       SELECT * FROM outbox WHERE id = ANY(ARRAY(
         SELECT min(o.id) FROM (SELECT id, alert_id FROM outbox ORDER BY id LIMIT ${ALERTS_PER_DISPATCH}) o,
           LATERAL (SELECT * FROM alerts WHERE id = alert_id OFFSET 0) a
         WHERE $1::text IS NULL OR kind = $1
         GROUP BY rule_id, series_id, CASE WHEN kind <> 'rule' THEN alert_id END))
     )
     SELECT coalesce(snapshot, shown(a)) AS alert, ${PLACE}, taken.id AS "outboxId", is_new AS "isNew", to_json(ARRAY(
         -- By time, not by state: the earlier alert may have ended since.
         SELECT id FROM alerts
         WHERE a.fault <> '' AND kind = 'rule' AND (series_id, fault) = (a.series_id, a.fault) AND id <> a.id
           AND started_at <= a.started_at AND coalesce((body ->> 'endedAt')::int8 > a.started_at, true)
       )) AS twins
     FROM taken JOIN alerts a ON a.id = alert_id ORDER BY taken.id`,
    [kind],
  );
}

export async function clearAnnouncements(tx: Sql, handled: Announcement[]): Promise<void> {
  if (handled.length > 0)
    await tx.query('DELETE FROM outbox WHERE id = ANY($1)', [
      handled.map(({ outboxId }) => outboxId),
    ]);
}
