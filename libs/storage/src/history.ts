// Forgets finished runs and messages, whose tables would otherwise only grow. Alerts stay.
import type { Sql } from './sql.js';
import { INVITATION_MS } from './subscriptions/residents.js';

/** A few of a table's rows at a time, and none that is in use. `$1` is their least age. */
const some = (table: string, time: string, limit: number, condition = 'true') => `
  DELETE FROM ${table} WHERE ctid = ANY(ARRAY(
    SELECT ctid FROM ${table} WHERE ${time} < (SELECT now_ms() - $1) AND ${condition}
    LIMIT ${limit} FOR UPDATE SKIP LOCKED))`;

const RUNS = `${some('runs', 'finished_at', 100)} RETURNING id`;

const DELIVERIES = `
  WITH gone AS (${some('deliveries', 'trying_since', 5000, `state <> 'pending'`)} RETURNING id),
  tries AS (DELETE FROM attempts WHERE delivery_id = ANY(ARRAY(TABLE gone)))
  TABLE gone`;

/** What each subscription was told of an alert, once there is no more to tell it. */
const TELLINGS = `
  WITH gone AS (${some(
    'timeline',
    'at',
    5000,
    `subscription_id IS NOT NULL AND NOT EXISTS (
       SELECT FROM recipients r
       WHERE (r.alert_id, r.subscription_id) = (timeline.alert_id, timeline.subscription_id) AND NOT is_done OFFSET 0)
     AND (SELECT state FROM alerts WHERE id = alert_id) IS DISTINCT FROM 'firing'`,
  )} RETURNING alert_id, subscription_id),
  told AS (
    DELETE FROM recipients WHERE ctid = ANY(ARRAY(
      SELECT done FROM gone g, LATERAL (
        SELECT ctid AS done FROM recipients r
        WHERE (r.alert_id, r.subscription_id) = (g.alert_id, g.subscription_id) AND is_done
        FOR UPDATE SKIP LOCKED) r)))
  TABLE gone`;

export async function forgetHistory(db: Sql, keepMs: number): Promise<void> {
  // An invitation is what keeps an unconfirmed address.
  const messagesMs = Math.max(keepMs, INVITATION_MS);
  for (const [sql, ageMs] of [
    [RUNS, keepMs],
    [DELIVERIES, messagesMs],
    [TELLINGS, messagesMs],
  ] as const)
    while ((await db.query(sql, [ageMs])).length > 0);
}
