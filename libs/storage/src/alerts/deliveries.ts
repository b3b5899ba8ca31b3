// From the outbox to a sent message. Postgres holds the schedule; the queue only carries attempts.
import {
  type Alert,
  type Channel,
  type Delivery,
  type DeliveryQuery,
  SECOND,
  type Subscription,
} from '#domain';
import type { Database } from '../database.js';
import { type Sql, lock, rowSet } from '../sql.js';

const ALERTS_PER_DISPATCH = 500;
/** An attempt that was queued this long ago and has not been recorded is queued again. */
const REQUEUE_MS = 10 * SECOND;
/** So that a receiver that hangs cannot take up every worker. */
const ATTEMPTS_PER_SUBSCRIPTION = 16;

const NEW_DELIVERIES = rowSet('n', { outbox_id: 'int8', subscription_id: 'int4' });

export type Subscriber = Pick<Subscription, 'id' | 'match'>;

type Wants = (subscriber: Subscriber, alert: Alert) => boolean;

interface Announcement {
  id: number;
  alert: Alert;
  /** The subscriptions that have heard of this alert. */
  told: number[];
  /** Several rules on one series each find the same sensor fault. Their alerts share a topic. */
  topic: number;
  /** The subscriptions that have heard of this topic. */
  aware: number[];
}

function address(announcements: Announcement[], subscribers: Subscriber[], wants: Wants) {
  const toldOf = new Map<number, Set<number>>();
  const awareOf = new Map<number, Set<number>>();
  return announcements.flatMap(({ id, alert, topic, ...before }) => {
    const told = toldOf.get(alert.id) ?? new Set(before.told);
    const aware = awareOf.get(topic) ?? new Set(before.aware);
    toldOf.set(alert.id, told);
    awareOf.set(topic, aware);
    const isFollowUp = alert.state === 'resolved' && !alert.late;
    const audience = subscribers.filter((subscriber) =>
      isFollowUp ? told.has(subscriber.id) : !aware.has(subscriber.id) && wants(subscriber, alert),
    );
    return audience.map((subscriber) => {
      told.add(subscriber.id);
      aware.add(subscriber.id);
      return { outbox_id: id, subscription_id: subscriber.id };
    });
  });
}

/**
 * Turns outbox rows into deliveries, and returns whether there may be more. `wants` chooses who
 * hears of a new alert; its end goes to exactly those who heard of its start.
 */
export async function dispatchOutbox(db: Database, wants: Wants): Promise<boolean> {
  if ((await db.query('SELECT FROM outbox LIMIT 1')).length === 0) return false;
  return db.transaction(async (tx) => {
    // One dispatcher at a time, so that an alert's deliveries are numbered in order.
    await lock(tx, 'dispatch');
    const rows = await tx.query<Announcement>(
      `SELECT o.id, o.alert, ARRAY(SELECT subscription_id FROM deliveries WHERE alert_id = a.id) AS told,
         coalesce(same.ids[1], a.id) AS topic,
         ARRAY(SELECT subscription_id FROM deliveries WHERE alert_id = ANY(same.ids)) AS aware
       FROM outbox o JOIN alerts a ON a.id = (o.alert ->> 'id')::int8, LATERAL (
         -- By time, not by state: the earlier alert may have ended since.
         SELECT array_agg(id ORDER BY id) AS ids FROM alerts
         WHERE a.fault <> '' AND (series_id, fault) = (a.series_id, a.fault) AND started_at <= a.started_at
           AND coalesce((body ->> 'endedAt')::int8 > a.started_at, true)
       ) same
       ORDER BY o.id LIMIT ${ALERTS_PER_DISPATCH}`,
    );
    const subscribers = await tx.query<Subscriber>(
      'SELECT id, match FROM subscriptions WHERE NOT disabled FOR KEY SHARE',
    );
    const deliveries = address(rows, subscribers, wants);
    await tx.query(
      `WITH taken AS (DELETE FROM outbox WHERE id = ANY(${NEW_DELIVERIES.param(1)}) RETURNING *)
       INSERT INTO deliveries (alert_id, rule_id, series_id, subscription_id, alert)
       SELECT a.id, a.rule_id, a.series_id, subscription_id, alert
       FROM ${NEW_DELIVERIES.from} JOIN taken ON taken.id = outbox_id
         JOIN alerts a ON a.id = (alert ->> 'id')::int8
       ORDER BY nth`,
      [...NEW_DELIVERIES.values(deliveries), rows.map(({ id }) => id)],
    );
    return rows.length === ALERTS_PER_DISPATCH;
  });
}

export interface Attempt {
  deliveryId: number;
  /** Attempts made before this one. */
  attempt: number;
}

/**
 * The attempts to queue now. A message waits for earlier ones on its rule and series to the same
 * place: their alerts share a fingerprint, so an old "resolved" would close a newer alert.
 */
export function takeDueAttempts(db: Sql): Promise<Attempt[]> {
  const isDue = `state = 'pending' AND next_attempt_at <= (SELECT now_ms())`;
  return db.query<Attempt>(
    `WITH front AS (
       SELECT d.id FROM subscriptions s, LATERAL (
         SELECT id FROM deliveries d
         WHERE subscription_id = s.id AND ${isDue} AND NOT EXISTS (
           SELECT FROM deliveries
           WHERE (subscription_id, series_id, rule_id) = (d.subscription_id, d.series_id, d.rule_id)
             AND id < d.id AND state = 'pending' OFFSET 0)
         ORDER BY next_attempt_at, id LIMIT ${ATTEMPTS_PER_SUBSCRIPTION}) d
     )
     UPDATE deliveries SET queued_at = now_ms() WHERE id = ANY(ARRAY(
       SELECT id FROM deliveries
       WHERE id = ANY(ARRAY(TABLE front)) AND ${isDue}
         AND (queued_at IS NULL OR queued_at < (SELECT now_ms()) - ${REQUEUE_MS})
       FOR UPDATE SKIP LOCKED))
     RETURNING id AS "deliveryId", attempts AS attempt`,
  );
}

export interface Message {
  messageId: string;
  subscriptionId: number;
  alert: Alert;
  channel: Channel;
  secret: string;
  disabled: boolean;
  ageMs: number;
}

/** Undefined when the attempt has already been made. */
export async function claimAttempt(
  db: Sql,
  { deliveryId, attempt }: Attempt,
): Promise<Message | undefined> {
  const [message] = await db.query<Message>(
    `SELECT message_id AS "messageId", s.id AS "subscriptionId", alert, channel, secret, disabled,
       now_ms() - d.created_at AS "ageMs"
     FROM deliveries d JOIN subscriptions s ON s.id = subscription_id
     WHERE d.id = $1 AND attempts = $2 AND state = 'pending'`,
    [deliveryId, attempt],
  );
  return message;
}

/** With no `error` the message was sent. With no `retryInMs` after one, it is given up. */
export async function recordAttempt(
  db: Sql,
  { deliveryId, attempt }: Attempt,
  { error, retryInMs }: { error?: string; retryInMs?: number },
): Promise<void> {
  const state = error === undefined ? 'sent' : retryInMs === undefined ? 'failed' : 'pending';
  await db.query(
    `UPDATE deliveries SET attempts = attempts + 1, state = $3, error = $4, queued_at = NULL,
       next_attempt_at = now_ms() + $5, sent_at = CASE WHEN $3 = 'sent' THEN now_ms() END
     WHERE id = $1 AND attempts = $2`,
    [deliveryId, attempt, state, error?.replaceAll('\0', ''), retryInMs],
  );
}

/** Newest first. */
export function listDeliveries(
  db: Sql,
  { state, alertId, before, limit }: DeliveryQuery,
): Promise<Delivery[]> {
  return db.query<Delivery>(
    `SELECT id, message_id AS "messageId", alert_id AS "alertId", subscription_id AS "subscriptionId", state,
       attempts, error, created_at AS "createdAt", next_attempt_at AS "nextAttemptAt", sent_at AS "sentAt"
     FROM deliveries
     WHERE ($1::text IS NULL OR state = $1) AND ($2::int8 IS NULL OR alert_id = $2) AND id < $3
     ORDER BY id DESC LIMIT $4`,
    [state, alertId, before ?? Number.MAX_SAFE_INTEGER, limit],
  );
}
