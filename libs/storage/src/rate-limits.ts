import type { Sql } from './sql.js';

/** Counts one use, for all processes together. Returns how long to wait if that is one too many, else 0. */
export async function countUse(
  db: Sql,
  key: string,
  most: number,
  periodMs: number,
): Promise<number> {
  const [{ used, waitMs }] = await db.query<{ used: number; waitMs: number }>(
    `WITH expired AS (
       DELETE FROM rate_limits WHERE key IN (
         SELECT key FROM rate_limits WHERE resets_at < (SELECT now_ms()) AND key <> md5($1) FOR UPDATE SKIP LOCKED))
     INSERT INTO rate_limits AS r VALUES (md5($1), 1, now_ms() + $2)
     ON CONFLICT (key) DO UPDATE SET
       used = CASE WHEN r.resets_at <= excluded.resets_at - $2 THEN 1 ELSE r.used + 1 END,
       resets_at = CASE WHEN r.resets_at <= excluded.resets_at - $2 THEN excluded.resets_at ELSE r.resets_at END
     RETURNING used, resets_at - now_ms() AS "waitMs"`,
    [key, periodMs],
  );
  return used > most ? Math.max(waitMs, 1) : 0;
}

/** Takes back a use that turned out to be harmless. */
export async function refundUse(db: Sql, key: string): Promise<void> {
  await db.query('UPDATE rate_limits SET used = used - 1 WHERE key = md5($1) AND used > 0', [key]);
}
