import type { BinarySelect } from '../binary-rows.js';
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

export type StoredEntry = EntryData & Omit<LogEntry, 'readings'>;

interface LogRange {
  afterSeq: number;
  lastSeq?: number;
  readings: number;
}

const ENTRIES: BinarySelect<StoredEntry> = {
  text: `SELECT seq, received_at AS "receivedAt", backfill, count, series_ids, starts, times, vals
    FROM (
      SELECT *, sum(count) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) - count AS earlier
      FROM write_log WHERE partition = $1 AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT 20000
    ) l
    WHERE earlier < $4 ORDER BY seq`,
  columns: {
    seq: 'int8',
    receivedAt: 'int8',
    backfill: 'bool',
    count: 'int4',
    series_ids: 'bytea',
    starts: 'bytea',
    times: 'bytea',
    vals: 'bytea',
  },
};
/** For so few, planning a COPY costs more than it saves. */
const FEW_ENTRIES = 3;

/** The entries after `afterSeq` and up to `lastSeq`, in order, stopping once past `readings`. */
export function fetchLog(
  db: Sql,
  partition: number,
  { afterSeq, lastSeq = Number.MAX_SAFE_INTEGER, readings }: LogRange,
): Promise<StoredEntry[]> {
  const values = [partition, afterSeq, lastSeq, readings];
  return lastSeq - afterSeq <= FEW_ENTRIES
    ? db.query(ENTRIES.text, values)
    : db.copy(ENTRIES, values);
}

/** As `fetchLog`, decoded. */
export async function readLog(db: Sql, partition: number, range: LogRange): Promise<LogEntry[]> {
  return (await fetchLog(db, partition, range)).map((row) => ({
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
