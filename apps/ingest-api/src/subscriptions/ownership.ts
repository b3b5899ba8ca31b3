// Admins see every subscription, and everyone else their own.
import { NotFoundException } from '@nestjs/common';
import type { Caller } from '#domain';
import { type LinkPurpose, claimedId, isSigned } from '#platform';
import { type Sql, type StoredSubscription, getDelivery, getSubscription } from '#storage';
import { found } from '../http/route.js';

/** The account whose subscriptions the caller sees. Undefined for all, and 0 for none. */
export const visibleAccount = ({ scopes, accountId }: Caller) =>
  scopes.includes('admin') ? undefined : (accountId ?? 0);

export async function ownSubscription(
  db: Sql,
  caller: Caller,
  id: number,
): Promise<StoredSubscription> {
  const subscription = await getSubscription(db, id);
  const account = visibleAccount(caller);
  return found(
    (account === undefined || subscription?.accountId === account) && subscription,
    `subscription ${id}`,
  );
}

export const deadLink = () => new NotFoundException('This link is wrong, or has expired.');

/** The message that a signed link came in. */
export async function linkedDelivery(db: Sql, purpose: LinkPurpose, token: string, lifeMs: number) {
  const stored = await getDelivery(db, claimedId(token));
  const subscription = stored && (await getSubscription(db, stored.subscriptionId));
  if (!subscription || !isSigned(token, purpose, subscription.linkKey)) throw deadLink();
  const { sentAt, createdAt } = stored.delivery;
  if (Date.now() - (sentAt ?? createdAt) > lifeMs) throw deadLink();
  return { ...stored, subscription };
}
