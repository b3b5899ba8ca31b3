// Links in messages, which work without signing in. Each subscription has a key of its own, so
// deleting it revokes them all.
import { createHmac, timingSafeEqual } from 'node:crypto';

/** Also the first part of the link's path. The id is a delivery's, or for `unsubscribe` a subscription's. */
export type LinkPurpose = 'answer' | 'confirm' | 'unsubscribe';

const sign = (purpose: LinkPurpose, id: number, key: string) =>
  `${id}-${createHmac('sha256', key).update(`${purpose} ${id}`).digest('hex').slice(0, 32)}`;

export function signedUrl(
  publicUrl: string,
  purpose: LinkPurpose,
  id: number,
  key: string,
): string {
  return `${publicUrl}/${purpose}/${sign(purpose, id, key)}`;
}

/** The id that a token claims, or 0. Look up its key, then check it with `isSigned`. */
export const claimedId = (token: string) => Number(/^(\d{1,9})-/.exec(token)?.[1] ?? 0);

export function isSigned(token: string, purpose: LinkPurpose, key: string): boolean {
  const [given, right] = [token, sign(purpose, claimedId(token), key)].map((text) =>
    Buffer.from(text),
  );
  return given.length === right.length && timingSafeEqual(given, right);
}
