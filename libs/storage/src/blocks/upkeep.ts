// When to pack and when to merge.
import { MINUTE, SECOND } from '#domain';
import type { Database } from '../database.js';
import type { Sql } from '../sql.js';
import { mergeSmallBlocks } from './merge.js';
import { READINGS_PER_PACK, packOnce } from './pack.js';

// A pack costs a row for each series, so the more series a partition has, the longer it gathers.
const GATHER_MS_PER_SERIES = 20;
const MIN_GATHER_MS = 5 * SECOND;
const MAX_GATHER_MS = 5 * MINUTE;
/** Every read of a series searches its partition's unpacked entries. */
const MAX_ENTRIES = 10_000;
/** Once writes have stopped, there is nothing to wait for. A large burst shows that sooner. */
const QUIET_MS = MINUTE;
const BURST = { quietMs: 2 * SECOND, readings: 10_000, readingsPerSeries: 16 };
const PACKS_PER_MERGE = 8;
const IDLE_BEFORE_MERGE_MS = 2 * MINUTE;

interface Due {
  partition: number;
  pack: boolean;
  merge: boolean;
}

/** The partitions that have work to do, of all or of `only` one. */
export function dueUpkeep(db: Sql, only?: number): Promise<Due[]> {
  return db.query<Due>(
    `SELECT * FROM (
       SELECT g.partition,
         backfill OR readings >= ${READINGS_PER_PACK} OR entries >= ${MAX_ENTRIES}
           OR now_ms() - oldest >= least(${MAX_GATHER_MS},
             greatest(${MIN_GATHER_MS}, ${GATHER_MS_PER_SERIES} * packed_series::int8))
           OR now_ms() - newest >= CASE
             WHEN readings >= greatest(${BURST.readings}, ${BURST.readingsPerSeries} * packed_series)
             THEN ${BURST.quietMs} ELSE ${QUIET_MS} END AS pack,
         packs_since_merge >= ${PACKS_PER_MERGE}
           OR (packs_since_merge > 0 AND entries = 0 AND now_ms() - packed_at >= ${IDLE_BEFORE_MERGE_MS}) AS merge
       FROM generations g JOIN log_cursors c ON c.consumer = 'pack' AND c.partition = g.partition,
         LATERAL (
           SELECT count(*) AS entries, sum(count) AS readings, min(received_at) AS oldest,
             max(received_at) AS newest, bool_or(backfill) AS backfill
           FROM write_log WHERE partition = g.partition AND seq > c.seq) l
       WHERE $1::int2 IS NULL OR g.partition = $1
     ) due WHERE pack OR merge`,
    [only],
  );
}

/** Packs and merges a partition until nothing more is due. */
export async function keepUp(db: Database, partition: number): Promise<void> {
  for (;;) {
    const [due] = await dueUpkeep(db, partition);
    if (!due) return;
    if (due.pack) await packOnce(db, partition);
    if (due.merge) await mergeSmallBlocks(db, partition);
  }
}
