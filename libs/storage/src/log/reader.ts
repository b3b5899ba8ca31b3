import type { Sql } from '../sql.js';
import { type EntryData, decodeEntry } from './entries.js';
import type { Grouped } from './grouping.js';

export interface LogEntry {
  seq: number;
  receivedAt: number;
  /** From an import, as opposed to a live write. */
  backfill: boolean;
  readings: Grouped;
}

/** The entries after `afterSeq` and up to `lastSeq`, in order, stopping once past `readings`. */
export async function readLog(
  db: Sql,
  partition: number,
  {
    afterSeq,
    lastSeq = Number.MAX_SAFE_INTEGER,
    readings,
  }: { afterSeq: number; lastSeq?: number; readings: number },
): Promise<LogEntry[]> {
  const rows = await db.query<EntryData & Omit<LogEntry, 'readings'>>(
    `SELECT seq, received_at AS "receivedAt", backfill, count, series_ids, starts, times, vals
     FROM (
       SELECT *, sum(count) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) - count AS earlier
       FROM write_log WHERE partition = $1 AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT 20000
     ) l
     WHERE earlier < $4 ORDER BY seq`,
    [partition, afterSeq, lastSeq, readings],
  );
  return rows.map((row) => ({
    seq: row.seq,
    receivedAt: row.receivedAt,
    backfill: row.backfill,
    readings: decodeEntry(row),
  }));
}

/** Deletes the entries that every consumer has passed. */
export async function trimLog(db: Sql): Promise<void> {
  await db.query(
    `DELETE FROM write_log WHERE ctid = ANY(ARRAY(
       SELECT l.ctid FROM (SELECT partition, min(seq) AS seq FROM log_cursors GROUP BY partition) c,
         LATERAL (SELECT ctid FROM write_log WHERE partition = c.partition AND seq <= c.seq OFFSET 0) l))`,
  );
}
