// Messages, and each group's queue of them. Writers hold the dispatch lock.
import type { Channel, Delivery, DeliveryQuery, MessageBody } from '#domain';
import { type Sql, rowSet } from '../sql.js';
import { GROUPS, type Group } from './recipients.js';

/** Each lane has its own attempts under way, so a slow one cannot hold up another. */
export type Lane = 'web' | 'web-retry' | 'mail' | 'stream';

const laneOf = (type: Channel['type']): Lane =>
  type === 'email' ? 'mail' : type === 'stream' ? 'stream' : 'web';

export interface NewDelivery extends Group {
  channelType: Channel['type'];
  body: MessageBody;
  foldsUntil?: number;
}

const ADDED = rowSet('n', {
  subscription: 'int4',
  topic: 'text',
  body: 'jsonb',
  folds: 'int8',
  lane: 'text',
});

/** Returns their ids, in order. A stream's message is sent by being stored. */
export async function addDeliveries(tx: Sql, deliveries: NewDelivery[]): Promise<number[]> {
  if (deliveries.length === 0) return [];
  const rows = deliveries.map(({ subscriptionId, topic, body, foldsUntil, channelType }) => ({
    subscription: subscriptionId,
    topic,
    body: JSON.stringify(body),
    folds: foldsUntil,
    lane: laneOf(channelType),
  }));
  const added = await tx.query<{ id: number }>(
    `WITH added AS (
       INSERT INTO deliveries (subscription_id, topic, body, folds_until, lane, state, sent_at, next_attempt_at)
       SELECT ${ADDED.names}, CASE lane WHEN 'stream' THEN 'sent' ELSE 'pending' END,
         CASE lane WHEN 'stream' THEN now_ms() END,
         CASE WHEN lane <> 'stream' AND (topic = '' OR row_number() OVER (PARTITION BY subscription, topic ORDER BY nth) = 1
           AND NOT EXISTS (SELECT FROM deliveries d
             WHERE subscription_id = subscription AND d.topic = n.topic COLLATE "C" AND state = 'pending' OFFSET 0))
         THEN (SELECT now_ms()) END
       FROM ${ADDED.from} ORDER BY nth RETURNING id
     ) SELECT id FROM added, pg_notify('deliveries', '') ORDER BY id`,
    ADDED.values(rows),
  );
  if (rows.some(({ lane }) => lane === 'stream')) await tx.query('NOTIFY streams');
  return added.map(({ id }) => id);
}

/** Lets each of these groups' oldest waiting message go, unless another is under way. */
export async function advanceQueues(tx: Sql, groups: Group[]): Promise<void> {
  await tx.query(
    `UPDATE deliveries SET next_attempt_at = now_ms() WHERE id = ANY(ARRAY(
       SELECT first FROM ${GROUPS.from}, LATERAL (
         SELECT min(id) AS first FROM deliveries d
         WHERE subscription_id = g.subscriptionId AND d.topic = g.topic COLLATE "C" AND state = 'pending'
         HAVING count(next_attempt_at) = 0) queue))`,
    GROUPS.values(groups),
  );
}

const DELIVERY = `d.id, message_id AS "messageId", body ->> 'type' AS type,
  jsonb_path_query_array(body, '$.notices[*].alert.id ? (@ > 0)') AS "alertIds", subscription_id AS "subscriptionId", state,
  attempts, error, d.created_at AS "createdAt", next_attempt_at AS "nextAttemptAt", sent_at AS "sentAt"`;

/** Newest first. Without an account, everyone's. */
export function listDeliveries(
  db: Sql,
  { state, alertId, subscriptionId, before, limit }: DeliveryQuery,
  accountId?: number,
): Promise<Delivery[]> {
  return db.query<Delivery>(
    `SELECT ${DELIVERY} FROM deliveries d
     WHERE ($1::text IS NULL OR state = $1) AND ($2::int4 IS NULL OR subscription_id = $2)
       AND ($3::int8 IS NULL OR id IN (SELECT delivery_id FROM timeline WHERE alert_id = $3))
       AND ($4::int4 IS NULL OR subscription_id IN (SELECT id FROM subscriptions WHERE account_id = $4))
       AND id < $5
     ORDER BY id DESC LIMIT $6`,
    [state, subscriptionId, alertId, accountId, before ?? Number.MAX_SAFE_INTEGER, limit],
  );
}

export interface StoredDelivery extends Group {
  delivery: Delivery;
  body: MessageBody;
}

export async function getDelivery(db: Sql, id: number): Promise<StoredDelivery | undefined> {
  const [row] = await db.query<Delivery & { topic: string; body: MessageBody }>(
    `SELECT ${DELIVERY}, topic, body FROM deliveries d WHERE id = $1`,
    [id],
  );
  if (!row) return undefined;
  const { topic, body, ...delivery } = row;
  return { delivery, subscriptionId: delivery.subscriptionId, topic, body };
}

/** Puts a failed message back in its queue, under the same message id. */
export async function requeue(
  tx: Sql,
  { delivery, ...group }: StoredDelivery,
  body: MessageBody,
): Promise<void> {
  await tx.query(
    `UPDATE deliveries SET state = 'pending', body = $2, trying_since = now_ms(), earlier_attempts = attempts
     WHERE id = $1`,
    [delivery.id, body],
  );
  await advanceQueues(tx, [group]);
  await tx.query('NOTIFY deliveries');
}

export interface Streamed {
  id: number;
  body: MessageBody;
}

export function streamedAfter(
  db: Sql,
  subscriptionId: number,
  afterId: number,
): Promise<Streamed[]> {
  return db.query(
    `SELECT id, body FROM deliveries
     WHERE lane = 'stream' AND subscription_id = $1 AND id > $2 ORDER BY id LIMIT 20`,
    [subscriptionId, afterId],
  );
}

export async function lastStreamed(db: Sql, subscriptionId: number): Promise<number> {
  const [{ id }] = await db.query<{ id: number }>(
    `SELECT coalesce(max(id), 0) AS id FROM deliveries WHERE lane = 'stream' AND subscription_id = $1`,
    [subscriptionId],
  );
  return id;
}
