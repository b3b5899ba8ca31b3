import { randomBytes } from 'node:crypto';
import type { Channel, Page, Subscriber, Subscription, SubscriptionRequest } from '#domain';
import type { Sql } from '../sql.js';

export interface StoredSubscription extends Omit<Subscription, 'channel'> {
  channel: Channel;
  secret: string;
  linkKey: string;
}

/** Where matching finds it. */
interface Filed {
  shape: string;
  keys: string[];
}

const STORED = `settings || jsonb_build_object('id', id, 'channel', channel, 'accountId', account_id, 'resident', resident,
  'disabled', disabled, 'createdAt', created_at, 'secret', secret, 'linkKey', link_key) AS subscription`;

async function select(db: Sql, text: string, values: unknown[]): Promise<StoredSubscription[]> {
  const rows = await db.query<{ subscription: StoredSubscription }>(text, values);
  return rows.map(({ subscription }) => subscription);
}

function settingsOf({
  name,
  match,
  groupWait,
  remindEvery,
  escalate,
  standby,
  ignoreQuietHours,
}: SubscriptionRequest) {
  return { name, match, groupWait, remindEvery, escalate, standby, ignoreQuietHours };
}

export async function addSubscription(
  db: Sql,
  request: SubscriptionRequest & Pick<Subscription, 'accountId' | 'resident'>,
  { shape, keys }: Filed,
): Promise<StoredSubscription> {
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  const [added] = await select(
    db,
    `INSERT INTO subscriptions (account_id, resident, settings, channel, secret, shape, keys)
     VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING ${STORED}`,
    [
      request.accountId,
      request.resident,
      settingsOf(request),
      request.channel,
      secret,
      shape,
      keys,
    ],
  );
  return added;
}

/** Needs the dispatch lock. Its open alerts are then judged by the new settings. */
export async function updateSubscription(
  tx: Sql,
  changed: StoredSubscription,
  { shape, keys }: Filed,
): Promise<void> {
  const { id, channel, disabled, resident } = changed;
  await tx.query(
    `UPDATE subscriptions SET settings = $2, channel = $3, disabled = $4, resident = $5, shape = $6, keys = $7,
       paused_until = CASE WHEN channel = $3 THEN paused_until ELSE 0 END
     WHERE id = $1`,
    [id, settingsOf(changed), channel, disabled, resident, shape, keys],
  );
  await reconsider(tx, [id]);
}

/** Needs the dispatch lock. */
export async function reconsider(tx: Sql, subscriptionIds: number[]): Promise<void> {
  await tx.query(
    'UPDATE recipients SET due_at = now_ms(), has_news = true WHERE subscription_id = ANY($1) AND NOT is_done',
    [subscriptionIds],
  );
}

/** Needs the dispatch lock. Whoever escalated to one of them now escalates to where that one did. */
export async function deleteSubscriptions(tx: Sql, ids: number[]): Promise<void> {
  for (const id of ids) {
    await tx.query(
      `WITH gone AS (DELETE FROM subscriptions WHERE id = $1 RETURNING settings #> '{escalate,to}' AS next)
       UPDATE subscriptions SET settings = CASE WHEN next IS NULL OR next = to_jsonb(id)
         THEN jsonb_set(settings, '{escalate}', 'null') ELSE jsonb_set(settings, '{escalate,to}', next) END
       FROM gone WHERE (settings -> 'escalate' ->> 'to')::int4 = $1`,
      [id],
    );
  }
}

export function subscriptionsByIds(db: Sql, ids: number[]): Promise<StoredSubscription[]> {
  return select(db, `SELECT ${STORED} FROM subscriptions WHERE id = ANY($1) ORDER BY id`, [ids]);
}

export async function getSubscription(
  db: Sql,
  id: number,
): Promise<StoredSubscription | undefined> {
  return (await subscriptionsByIds(db, [id]))[0];
}

export async function subscriptionIdsOf(db: Sql, accountId: number): Promise<number[]> {
  const rows = await db.query<{ id: number }>(
    'SELECT id FROM subscriptions WHERE account_id = $1',
    [accountId],
  );
  return rows.map(({ id }) => id);
}

/** The newest page, oldest first. Without an account, everyone's. */
export async function listSubscriptions(
  db: Sql,
  accountId: number | undefined,
  { before, limit }: Page,
): Promise<StoredSubscription[]> {
  const newest = await select(
    db,
    `SELECT ${STORED} FROM subscriptions WHERE ($1::int4 IS NULL OR account_id = $1) AND id < $2::int8
     ORDER BY id DESC LIMIT $3`,
    [accountId, before ?? Number.MAX_SAFE_INTEGER, limit],
  );
  return newest.reverse();
}

/** Each once, found by skipping through the index. */
export async function shapesInUse(db: Sql): Promise<string[]> {
  const rows = await db.query<{ shape: string }>(
    `WITH RECURSIVE found AS (
       SELECT min(shape) AS shape FROM subscriptions
       UNION ALL
       SELECT (SELECT min(shape) FROM subscriptions WHERE shape > found.shape) FROM found WHERE shape IS NOT NULL
     ) SELECT shape FROM found WHERE shape IS NOT NULL`,
  );
  return rows.map(({ shape }) => shape);
}

export type Candidate = Pick<Subscription, 'id' | 'match' | 'standby' | 'resident'>;

export function filedUnder(db: Sql, keys: string[]): Promise<(Candidate & { key: string })[]> {
  return db.query(
    `SELECT key, s.* FROM unnest($1::text[]) key, LATERAL (
       SELECT id, settings -> 'match' AS match, settings -> 'standby' AS standby, resident FROM subscriptions
       WHERE keys @> ARRAY[key] OFFSET 0) s`,
    [keys],
  );
}

export function subscribersByIds(db: Sql, ids: number[]): Promise<Subscriber[]> {
  return db.query(
    `SELECT s.id, settings ->> 'groupWait' AS "groupWait", settings ->> 'remindEvery' AS "remindEvery",
       settings -> 'escalate' AS escalate, disabled, channel ->> 'type' AS "channelType", (
         SELECT quiet_hours || jsonb_build_object('timezone', timezone) FROM accounts
         WHERE id = account_id AND NOT (settings -> 'ignoreQuietHours')::boolean) AS "quietHours"
     FROM subscriptions s WHERE id = ANY($1)`,
    [ids],
  );
}
