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

const ENTRIES: BinarySelect<StoredEntry & { nth: number }> = {
  text: `SELECT nth, seq, received_at AS "receivedAt", backfill, count, series_ids, starts, times, vals
    FROM unnest($1::int2[], $2::int8[], $3::int8[], $4::int8[]) WITH ORDINALITY r(part, after, last, readings, nth),
    LATERAL (
      SELECT *, sum(count) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) - count AS earlier
      FROM write_log WHERE partition = part AND seq > after AND seq <= last ORDER BY seq LIMIT 20000
    ) l
    WHERE earlier < readings`,
  columns: {
    nth: 'int8',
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
/** For so few a partition, planning a COPY costs more than it saves. */
const FEW_ENTRIES = 2;

export interface PartitionRange extends LogRange {
  partition: number;
}

/** For each range, the entries after `afterSeq` and up to `lastSeq`, in order, stopping once past `readings`. */
export async function fetchLogs(db: Sql, ranges: PartitionRange[]): Promise<StoredEntry[][]> {
  const lastSeqs = ranges.map(({ lastSeq }) => lastSeq ?? Number.MAX_SAFE_INTEGER);
  const values = [
    ranges.map(({ partition }) => partition),
    ranges.map(({ afterSeq }) => afterSeq),
    lastSeqs,
    ranges.map(({ readings }) => readings),
  ];
  const rows = await (ranges.every(({ afterSeq }, i) => lastSeqs[i] - afterSeq <= FEW_ENTRIES)
    ? db.query<StoredEntry & { nth: number }>(ENTRIES.text, values)
    : db.copy(ENTRIES, values));
  return ranges.map((_, i) =>
    rows.filter(({ nth }) => nth === i + 1).sort((a, b) => a.seq - b.seq),
  );
}

export async function fetchLog(
  db: Sql,
  partition: number,
  range: LogRange,
): Promise<StoredEntry[]> {
  return (await fetchLogs(db, [{ ...range, partition }]))[0];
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

/** Some tens of megabytes. */
const DEAD_ROWS = 10_000;

/**
 * Frees trimmed entries' room for new ones during a flood, in which autovacuum comes too seldom.
 * Shrinking the file would hold writers up, so that is left to autovacuum once the flood has ended.
 */
export async function vacuumLog(db: Sql): Promise<void> {
  const due = await db.query(
    `SELECT FROM pg_class WHERE oid = 'write_log'::regclass
       AND pg_stat_get_dead_tuples(oid) + pg_stat_get_dead_tuples(reltoastrelid) > ${DEAD_ROWS}
       AND EXISTS (SELECT FROM unpacked_log)`,
  );
  if (due.length > 0) await db.query('VACUUM (SKIP_LOCKED, TRUNCATE false) write_log');
}
