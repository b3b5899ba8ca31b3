import type { Sql } from './sql.js';

/** With no account, the link is for the first admin. */
export async function addSignInLink(
  db: Sql,
  hash: Buffer,
  accountId: number | undefined,
  expiresAt: number,
): Promise<void> {
  await db.query(
    `WITH expired AS (DELETE FROM sign_in_links WHERE expires_at < now_ms())
     INSERT INTO sign_in_links VALUES ($1, $2, $3)`,
    [hash, accountId, expiresAt],
  );
}

/** Uses a link up, and with it the others for the same person, which may lie in old output. */
export async function takeSignInLink(
  db: Sql,
  hash: Buffer,
): Promise<{ accountId: number | null } | undefined> {
  const taken = await db.query<{ accountId: number | null; isGiven: boolean }>(
    `DELETE FROM sign_in_links l USING sign_in_links given
     WHERE given.hash = $1 AND given.expires_at > now_ms() AND l.account_id IS NOT DISTINCT FROM given.account_id
     RETURNING l.account_id AS "accountId", l.hash = $1 AS "isGiven"`,
    [hash],
  );
  return taken.find(({ isGiven }) => isGiven);
}
