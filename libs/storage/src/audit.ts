import { type AuditEntry, DAY, type Page } from '#domain';
import type { Sql } from './sql.js';

const KEPT_MS = 400 * DAY;

export async function openAuditEntry(
  db: Sql,
  entry: Omit<AuditEntry, 'id' | 'at' | 'status' | 'madeId'>,
): Promise<number> {
  const { who, accountId, address, action, request, details } = entry;
  const [{ id }] = await db.query<{ id: number }>(
    `WITH expired AS (
       DELETE FROM audit WHERE id IN (
         SELECT id FROM audit WHERE at < (SELECT now_ms() - $7) FOR UPDATE SKIP LOCKED))
     INSERT INTO audit (who, account_id, address, action, request, details)
     VALUES ($1, $2, $3, $4, $5, $6) RETURNING id`,
    [who, accountId, address, action, request, details, KEPT_MS],
  );
  return id;
}

export async function closeAuditEntry(
  db: Sql,
  id: number,
  status: number,
  madeId?: number,
): Promise<void> {
  await db.query('UPDATE audit SET status = $2, made_id = $3 WHERE id = $1', [id, status, madeId]);
}

export function listAudit(db: Sql, { limit, before }: Page): Promise<AuditEntry[]> {
  return db.query(
    `SELECT id, at, who, account_id AS "accountId", address, action, request, details, status,
       made_id AS "madeId"
     FROM audit WHERE $2::int4 IS NULL OR id < $2 ORDER BY id DESC LIMIT $1`,
    [limit, before],
  );
}
