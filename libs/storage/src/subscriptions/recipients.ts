// Who is concerned with which alert, and when the dispatcher next looks. Writers hold the dispatch lock.
import type { Alert, Recipient } from '#domain';
import { type Sql, rowSet } from '../sql.js';

const RECIPIENTS_PER_DISPATCH = 2500;
/** A group is kept whole, so that it makes one message, while a dispatch stays about this small. */
const MOST_RECIPIENTS = 20_000;

/** Alerts are grouped by rule, and a lasting sensor fault must not delay an event. */
const topicOf = ({ ruleId, rule, verdict }: Alert) => `${verdict} ${ruleId ?? rule.slice(0, 200)}`;

export interface Group {
  subscriptionId: number;
  topic: string;
}

export const GROUPS = rowSet('g', { subscriptionId: 'int4', topic: 'text' });
const IN_GROUP = `(r.subscription_id, r.is_done, r.topic) = (g.subscriptionId, false, g.topic COLLATE "C")`;

const RECIPIENT = `alert_id AS "alertId", subscription_id AS "subscriptionId", verdict, topic,
  escalated_from AS "escalatedFrom", incident, awaited_since AS "awaitedSince", was_silenced AS "wasSilenced",
  has_escalated AS "hasEscalated",
  reminded_at AS "remindedAt", revision, knows_of_answer AS "knowsOfAnswer", hold, due_at AS "dueAt", is_done AS "isDone"`;

/** At once, unless the group's last message is still gathering a follow-up. */
const nextTurn = (subscriptionId: string, topic: string) => `greatest((SELECT now_ms()), (
  SELECT folds_until FROM deliveries WHERE subscription_id = ${subscriptionId} AND topic = ${topic} COLLATE "C"
  AND folds_until IS NOT NULL ORDER BY id DESC LIMIT 1))`;

export interface NewRecipient {
  alert: Alert;
  subscriptionId: number;
  escalatedFrom?: number;
}

const ADDED = rowSet('n', {
  alert: 'int8',
  subscription: 'int4',
  verdict: 'text',
  topic: 'text',
  passer: 'int4',
});

/** One who was told that a verdict was withdrawn starts afresh if it is restored. Give each only once. */
export async function addRecipients(tx: Sql, added: NewRecipient[]): Promise<void> {
  if (added.length === 0) return;
  const rows = added.map(({ alert, subscriptionId, escalatedFrom }) => ({
    alert: alert.id,
    subscription: subscriptionId,
    verdict: alert.verdict,
    topic: topicOf(alert),
    passer: escalatedFrom,
  }));
  await tx.query(
    `INSERT INTO recipients AS r (alert_id, subscription_id, verdict, topic, escalated_from, has_news, due_at)
     SELECT ${ADDED.names}, true, ${nextTurn('n.subscription', 'n.topic')} FROM ${ADDED.from}
     WHERE passer IS NULL OR EXISTS (SELECT FROM subscriptions WHERE id = subscription)
     ON CONFLICT (alert_id, subscription_id, verdict) DO UPDATE
       SET is_done = false, incident = NULL, awaited_since = NULL, has_escalated = false, reminded_at = NULL,
         escalated_from = excluded.escalated_from, has_news = true, due_at = excluded.due_at
       WHERE r.is_done AND (SELECT state FROM alerts WHERE id = r.alert_id) = 'firing'`,
    ADDED.values(rows),
  );
}

/**
 * Notes that these alerts have changed. A group that has nothing left firing is due at once: its
 * follow-up has nothing more to wait for.
 */
export async function markChanged(tx: Sql, alertIds: number[]): Promise<void> {
  if (alertIds.length === 0) return;
  const waiting = await tx.query<Group>(
    `WITH marked AS (
       UPDATE recipients r SET has_news = true, due_at = least(due_at, ${nextTurn('r.subscription_id', 'r.topic')})
       WHERE alert_id = ANY($1) AND NOT is_done RETURNING subscription_id, topic, due_at, incident
     ) SELECT DISTINCT subscription_id AS "subscriptionId", topic FROM marked
     WHERE due_at > (SELECT now_ms()) AND incident IS NOT NULL`,
    [alertIds],
  );
  if (waiting.length === 0) return;
  await tx.query(
    `WITH over AS MATERIALIZED (
       SELECT * FROM ${GROUPS.from} WHERE NOT EXISTS (
         SELECT FROM recipients r WHERE ${IN_GROUP} AND (
           SELECT state = 'firing' AND verdict = r.verdict FROM alerts WHERE id = r.alert_id) OFFSET 0)
     )
     UPDATE recipients SET due_at = (SELECT now_ms()), has_news = true WHERE ctid = ANY(ARRAY(
       SELECT member FROM over g, LATERAL (SELECT ctid AS member FROM recipients r WHERE ${IN_GROUP} OFFSET 0) m))`,
    GROUPS.values(waiting),
  );
}

/** An answer does not wait for a follow-up, as a pager rings until it hears of it. */
export async function markAnswered(tx: Sql, alertIds: number[]): Promise<void> {
  if (alertIds.length === 0) return;
  await tx.query(
    `UPDATE recipients SET due_at = (SELECT now_ms())
     WHERE alert_id = ANY($1) AND NOT is_done AND incident IS NOT NULL AND NOT knows_of_answer
       AND (SELECT channel ->> 'type' FROM subscriptions WHERE id = subscription_id) = 'pagerduty'`,
    [alertIds],
  );
}

/** Has a subscription told afresh of the open alerts whose every message to it has failed. */
export async function forgetFailedStarts(tx: Sql, subscriptionId: number): Promise<void> {
  await tx.query(
    `UPDATE recipients r SET incident = NULL WHERE subscription_id = $1 AND NOT is_done AND (
       SELECT bool_and((SELECT state FROM deliveries WHERE id = delivery_id) = 'failed') FROM timeline
       WHERE alert_id = r.alert_id AND subscription_id = $1 AND kind = 'message')`,
    [subscriptionId],
  );
}

export interface DueGroup extends Group {
  due: Recipient[];
  /** For each incident, how many of the group's other alerts they believe to be firing. */
  others: [incident: number, count: number][];
}

/** By the database's clock, which every process shares. */
export async function dueGroups(tx: Sql): Promise<{ groups: DueGroup[]; nowMs: number }> {
  const [{ nowMs }] = await tx.query<{ nowMs: number }>('SELECT now_ms() AS "nowMs"');
  const groups = await tx.query<DueGroup>(
    `SELECT subscriptionId AS "subscriptionId", topic, (
         SELECT json_agg(due) FROM (
           SELECT ${RECIPIENT} FROM recipients r WHERE ${IN_GROUP} AND due_at + 0 <= $1
           ORDER BY alert_id + 0 LIMIT ${MOST_RECIPIENTS}) due
       ) AS due, to_json(ARRAY(
         SELECT json_build_array(incident, count(*)) FROM recipients r
         WHERE ${IN_GROUP} AND incident IS NOT NULL AND coalesce(due_at > $1, true) GROUP BY incident
       )) AS others
     FROM (
       SELECT *, sum(size) OVER (ORDER BY nth) - size AS before FROM (
         SELECT *, (SELECT count(*) FROM recipients r WHERE ${IN_GROUP} AND due_at + 0 <= $1) AS size
         FROM (SELECT subscription_id AS subscriptionId, topic, row_number() OVER (ORDER BY min(due_at)) AS nth FROM (
           SELECT subscription_id, topic, due_at FROM recipients WHERE due_at <= $1
           ORDER BY due_at, subscription_id, topic LIMIT ${RECIPIENTS_PER_DISPATCH}) first GROUP BY 1, 2) g
         OFFSET 0) sized
     ) g WHERE before < ${MOST_RECIPIENTS}`,
    [nowMs],
  );
  return { groups, nowMs };
}

const SAVED = rowSet('n', {
  alertId: 'int8',
  subscriptionId: 'int4',
  verdict: 'text',
  incident: 'int8',
  awaitedSince: 'int8',
  wasSilenced: 'bool',
  hasEscalated: 'bool',
  remindedAt: 'int8',
  revision: 'int4',
  knowsOfAnswer: 'bool',
  hold: 'text',
  dueAt: 'int8',
  isDone: 'bool',
});

export async function saveRecipients(tx: Sql, recipients: Recipient[]): Promise<void> {
  // An upsert always goes by the key, whereas a join may be planned for a table that was empty.
  await tx.query(
    `INSERT INTO recipients (alert_id, subscription_id, verdict, incident, awaited_since, was_silenced, has_escalated,
       reminded_at, revision, knows_of_answer, hold, due_at, is_done, topic)
     SELECT ${SAVED.names}, '' FROM ${SAVED.from}
     ON CONFLICT (alert_id, subscription_id, verdict) DO UPDATE SET has_news = false, was_silenced = excluded.was_silenced,
       (incident, awaited_since, has_escalated, reminded_at, revision, knows_of_answer, hold, due_at, is_done) =
       (excluded.incident, excluded.awaited_since, excluded.has_escalated, excluded.reminded_at, excluded.revision,
        excluded.knows_of_answer, excluded.hold, excluded.due_at, excluded.is_done)`,
    SAVED.values(recipients),
  );
}

export function recipientsOf(
  db: Sql,
  alertIds: number[],
  subscriptionIds?: number[],
): Promise<Recipient[]> {
  return db.query(
    `SELECT ${RECIPIENT} FROM recipients
     WHERE alert_id = ANY($1) AND ($2::int4[] IS NULL OR subscription_id = ANY($2)) ORDER BY is_done DESC`,
    [alertIds, subscriptionIds],
  );
}

/** The alerts of a group on which there is more to say. */
export function openMembers(db: Sql, { subscriptionId, topic }: Group): Promise<Recipient[]> {
  return db.query(
    `SELECT ${RECIPIENT} FROM recipients WHERE subscription_id = $1 AND NOT is_done AND topic = $2`,
    [subscriptionId, topic],
  );
}
