import { DAY, type ResidentOffer } from '#domain';
import type { Sql } from '../sql.js';

/** How long a confirmation link works, and an address that nobody confirms is kept. */
export const INVITATION_MS = 2 * DAY;

export async function readOffer(db: Sql): Promise<ResidentOffer> {
  const [{ offer }] = await db.query<{ offer: ResidentOffer }>('SELECT offer FROM resident_offer');
  return offer;
}

export async function saveOffer(db: Sql, offer: ResidentOffer): Promise<void> {
  await db.query('UPDATE resident_offer SET offer = $1', [offer]);
}

/** An address has one subscription. */
export async function residentByAddress(db: Sql, email: string): Promise<number | undefined> {
  const [row] = await db.query<{ id: number }>(
    `SELECT id FROM subscriptions WHERE resident IS NOT NULL AND lower(channel ->> 'to') = lower($1)`,
    [email],
  );
  return row?.id;
}

/** Needs the dispatch lock. */
export async function forgetUnconfirmed(tx: Sql): Promise<void> {
  await tx.query(
    `DELETE FROM subscriptions s WHERE resident = 'unconfirmed' AND NOT EXISTS (
       SELECT FROM deliveries WHERE subscription_id = s.id AND created_at > now_ms() - ${INVITATION_MS})`,
  );
}
