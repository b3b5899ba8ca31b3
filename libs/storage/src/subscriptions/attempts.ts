// Trying to send messages. A process leases the ones that it is trying, so a crash only delays them.
import { type Channel, type MessageBody, SECOND } from '#domain';
import { type Sql, rowSet } from '../sql.js';
import { type Lane, advanceQueues } from './deliveries.js';
import type { Group } from './recipients.js';

export const ATTEMPT_LEASE_MS = 8 * SECOND;

export interface Message extends Group {
  id: number;
  messageId: string;
  body: MessageBody;
  /** Attempts made before this one: in all, and since it was made or resent. */
  attempts: number;
  failures: number;
  ageMs: number;
  channel: Channel;
  secret: string;
  linkKey: string;
  disabled: boolean;
  isResident: boolean;
  /** Its owner may acknowledge alerts. */
  mayAnswer: boolean;
  timezone: string | null;
}

/** SQL for `Message.mayAnswer`, with the subscription as `s` and its account, if any, as `a`. */
const MAY_ANSWER = `s.resident IS NULL AND a.role IS DISTINCT FROM 'viewer'`;

export async function dueLanes<Some extends Lane>(db: Sql, lanes: Some[]): Promise<Some[]> {
  const rows = await db.query<{ lane: Some }>(
    `SELECT l AS lane FROM unnest($1::text[]) l
     WHERE (SELECT min(next_attempt_at) FROM deliveries WHERE lane = l) <= now_ms()`,
    [lanes],
  );
  return rows.map(({ lane }) => lane);
}

/** Leases messages that are due. Any whose receiver has asked for a pause is put off instead. */
export async function claimMessages(db: Sql, lane: Lane, limit: number): Promise<Message[]> {
  const rows = await db.query<Message & { isPaused: boolean }>(
    `WITH clock AS (SELECT now_ms() AS now), claimed AS (
       UPDATE deliveries d SET next_attempt_at = (
         SELECT CASE WHEN paused_until > now AND topic <> '' THEN paused_until ELSE now + ${ATTEMPT_LEASE_MS} END
         FROM subscriptions, clock WHERE id = d.subscription_id)
       WHERE id = ANY(ARRAY(
         SELECT id FROM deliveries WHERE lane = $1 AND next_attempt_at <= (SELECT now FROM clock)
         ORDER BY next_attempt_at LIMIT $2 FOR UPDATE SKIP LOCKED))
       RETURNING *
     )
     SELECT d.id, message_id AS "messageId", subscription_id AS "subscriptionId", topic, body, attempts,
       attempts - earlier_attempts AS failures, now - trying_since AS "ageMs", s.*
     FROM claimed d, clock, LATERAL (
       SELECT channel, secret, link_key AS "linkKey", disabled, resident IS NOT NULL AS "isResident",
         ${MAY_ANSWER} AS "mayAnswer", timezone, paused_until > now AND topic <> '' AS "isPaused"
       FROM subscriptions s LEFT JOIN accounts a ON a.id = account_id WHERE s.id = subscription_id OFFSET 0) s
     ORDER BY d.id`,
    [lane, limit],
  );
  return rows.filter(({ isPaused }) => !isPaused);
}

const LEASED = rowSet('l', { id: 'int8', attempts: 'int4' });

export async function renewLeases(
  db: Sql,
  messages: Pick<Message, 'id' | 'attempts'>[],
): Promise<void> {
  await db.query(
    `UPDATE deliveries SET next_attempt_at = now_ms() + ${ATTEMPT_LEASE_MS} WHERE id = ANY(ARRAY(
       SELECT held.id FROM ${LEASED.from}, LATERAL (
         SELECT id FROM deliveries WHERE id = l.id AND attempts = l.attempts FOR UPDATE SKIP LOCKED) held))`,
    LEASED.values(messages),
  );
}

/** With no `error` the message was sent. With no `retryInMs` after one, it is given up. */
export interface Outcome {
  message: Message;
  error?: string;
  retryInMs?: number;
  /** The receiver wants no message at all for this long. */
  pauseMs?: number;
  /** It wants no more, ever. */
  isGone?: boolean;
}

const OUTCOMES = rowSet('o', {
  id: 'int8',
  attempts: 'int4',
  state: 'text',
  error: 'text',
  wait: 'int8',
});

/** Needs the dispatch lock. */
export async function recordOutcomes(tx: Sql, outcomes: Outcome[]): Promise<void> {
  const rows = outcomes.map(({ message: { id, attempts }, error, retryInMs }) => ({
    id,
    attempts,
    state: error === undefined ? 'sent' : retryInMs === undefined ? 'failed' : 'pending',
    error: error?.replaceAll('\0', '').slice(0, 500).toWellFormed(),
    wait: retryInMs,
  }));
  // The count of attempts shuts out a process that lost its lease and reports late.
  await tx.query(
    `WITH recorded AS (
       UPDATE deliveries d SET attempts = d.attempts + 1, state = o.state, error = o.error,
         next_attempt_at = now_ms() + wait, sent_at = CASE o.state WHEN 'sent' THEN now_ms() END,
         lane = CASE WHEN lane = 'web' AND o.state = 'pending' THEN 'web-retry' ELSE lane END
       FROM ${OUTCOMES.from} WHERE d.id = ANY($1) AND (d.id, d.attempts) = (o.id, o.attempts)
       RETURNING d.id, d.attempts, d.error
     ) INSERT INTO attempts (delivery_id, attempt, error) TABLE recorded`,
    OUTCOMES.values(rows),
  );
  for (const { message, pauseMs = 0, isGone = false } of outcomes) {
    if (pauseMs <= 0 && !isGone) continue;
    await tx.query(
      `UPDATE subscriptions SET disabled = disabled OR $2, paused_until = greatest(paused_until, now_ms() + $3)
       WHERE id = $1`,
      [message.subscriptionId, isGone, pauseMs],
    );
  }
  await advanceQueues(
    tx,
    outcomes.map(({ message }) => message),
  );
}

/** Who holds a subscription, in a word for the timeline, and whether they may acknowledge alerts. */
export async function ownerOf(db: Sql, subscriptionId: number) {
  const [owner] = await db.query<{ name: string; mayAnswer: boolean; timezone: string | null }>(
    `SELECT coalesce(a.name, settings ->> 'name', 'subscription ' || s.id) AS name, ${MAY_ANSWER} AS "mayAnswer", timezone
     FROM subscriptions s LEFT JOIN accounts a ON a.id = account_id WHERE s.id = $1`,
    [subscriptionId],
  );
  return owner;
}
