import { IMPATIENTLY, type Sql } from '../sql.js';
import { PARTITIONS } from './entries.js';

const LEASE_MS = 8000;

/** The right to evaluate a partition. The fence rises with each change of owner. */
export interface Lease {
  partition: number;
  fence: number;
  /** Every watch is saved as of this entry or a later one. */
  seq: number;
  /** Entries up to this one had been evaluated when the lease was read. */
  seenSeq: number;
  /** A commit had its row, so it stands unrenewed, and its positions may be about to move. */
  isBusy: boolean;
}

/** Renews the owner's leases, then takes or gives up some to hold its share among `peers` owners. */
export function balanceLeases(db: Sql, owner: string, peers: number): Promise<Lease[]> {
  const share = Math.ceil(PARTITIONS / Math.max(peers, 1));
  // A lease past the share is not renewed but ended, so a peer can take it at once.
  return db.query<Lease>(
    `WITH available AS (
       SELECT partition, lease_owner FROM log_cursors
       WHERE consumer = 'alerts' AND (lease_owner = $1 OR lease_until < now_ms())
       FOR NO KEY UPDATE SKIP LOCKED
     ), busy AS (
       SELECT partition, fence, seq, seen_seq FROM log_cursors
       WHERE consumer = 'alerts' AND lease_owner = $1 AND partition NOT IN (SELECT partition FROM available)
     ), ranked AS (
       SELECT partition, lease_owner IS NOT DISTINCT FROM $1 AS mine, row_number() OVER (
         ORDER BY lease_owner IS DISTINCT FROM $1, partition) + (SELECT count(*) FROM busy) <= $2 AS kept
       FROM available
     ), changed AS (
       UPDATE log_cursors c SET
         lease_owner = CASE WHEN kept THEN $1 END,
         lease_until = CASE WHEN kept THEN now_ms() + $3 ELSE 0 END,
         fence = fence + CASE WHEN kept AND mine THEN 0 ELSE 1 END
       FROM ranked r WHERE c.consumer = 'alerts' AND c.partition = r.partition AND (kept OR mine)
       RETURNING c.partition, fence, seq, seen_seq, kept
     )
     SELECT partition, fence, seq, seen_seq AS "seenSeq", false AS "isBusy" FROM changed WHERE kept
     UNION ALL SELECT *, true FROM busy`,
    [owner, share, LEASE_MS],
  );
}

export async function releaseLeases(db: Sql, owner: string): Promise<void> {
  await db.query(
    `UPDATE log_cursors SET lease_owner = NULL, lease_until = 0, fence = fence + 1
     WHERE lease_owner = $1`,
    [owner],
  );
}

/** False when the lease has passed to another owner: the caller must then write nothing. */
export async function advanceCursor(
  tx: Sql,
  { partition, fence, seq }: Lease,
  seenSeq: number,
): Promise<boolean> {
  const moved = await tx.query(
    `UPDATE log_cursors SET seq = greatest(seq, $3), seen_seq = greatest(seen_seq, $4)
     WHERE consumer = 'alerts' AND partition = $1 AND fence = $2 RETURNING ${IMPATIENTLY}`,
    [partition, fence, seq, seenSeq],
  );
  return moved.length > 0;
}
