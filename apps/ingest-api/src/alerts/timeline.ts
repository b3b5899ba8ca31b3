import type { Caller, Timeline, TimelineQuery } from '#domain';
import { explain, silencer } from '#routing';
import {
  type Sql,
  listSubscriptions,
  placedAlerts,
  readOffer,
  readTimeline,
  recentSilences,
  recipientsOf,
  subscriptionsByIds,
  subscriptionsInTimeline,
} from '#storage';
import { found } from '../http/route.js';
import { ownSubscription, visibleAccount } from '../subscriptions/ownership.js';

const MOST_SUBSCRIPTIONS = 200;

/** A person's own. For an admin, first those that the alert concerned, deleted ones too. */
async function subscriptionIds(db: Sql, caller: Caller, alertId: number): Promise<number[]> {
  const account = visibleAccount(caller);
  const concerned =
    account === undefined ? await subscriptionsInTimeline(db, alertId, MOST_SUBSCRIPTIONS) : [];
  const visible = await listSubscriptions(db, account, { limit: MOST_SUBSCRIPTIONS });
  return [...new Set([...concerned, ...visible.map(({ id }) => id)])].slice(0, MOST_SUBSCRIPTIONS);
}

export async function timelineFor(
  db: Sql,
  caller: Caller,
  alertId: number,
  { subscriptionId }: TimelineQuery,
): Promise<Timeline> {
  const placed = found((await placedAlerts(db, [alertId]))[0], `alert ${alertId}`);
  const ids = subscriptionId
    ? [(await ownSubscription(db, caller, subscriptionId)).id]
    : await subscriptionIds(db, caller, alertId);
  const recipients = await recipientsOf(db, [alertId], ids);
  const entries = await readTimeline(db, alertId, ids);
  const offer = await readOffer(db);
  const subscriptions = (await subscriptionsByIds(db, ids)).map((subscription) => {
    const isOwn = (row: { subscriptionId: number | null }) =>
      row.subscriptionId === subscription.id;
    const { id, name, channel } = subscription;
    const outcome = explain({ ...subscription, isStream: channel.type === 'stream' }, placed, {
      recipient: recipients.findLast(isOwn),
      entries: entries.filter(isOwn),
      offer,
    });
    return { ...outcome, name: name ?? `${channel.type} ${id}` };
  });
  const isOpen = placed.alert.endedAt === null;
  const muting = isOpen ? silencer(await recentSilences(db), Date.now())(placed) : undefined;
  return {
    entries: entries.map(({ gotThrough: _gotThrough, ...entry }) => entry),
    silence: muting?.silence ?? null,
    subscriptions,
  };
}
