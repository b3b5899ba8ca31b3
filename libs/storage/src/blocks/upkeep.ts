// When to pack and when to merge.
import { MINUTE, SECOND } from '#domain';
import type { Database } from '../database.js';
import type { Sql } from '../sql.js';
import { mergeSmallBlocks } from './merge.js';
import { READINGS_PER_PACK, packOnce } from './pack.js';

// A pack costs a row for each series, so the more series a partition has, the longer it gathers.
const GATHER_MS_PER_SERIES = 20;
const MIN_GATHER_MS = 5 * SECOND;
const MAX_GATHER_MS = MINUTE;
const PACKS_PER_MERGE = 8;
const IDLE_BEFORE_MERGE_MS = 2 * MINUTE;

interface Due {
  partition: number;
  pack: boolean;
  merge: boolean;
}

/** The partitions that have work to do. */
export function dueUpkeep(db: Sql): Promise<Due[]> {
  return db.query<Due>(
    `SELECT * FROM (
       SELECT g.partition,
         backfill OR readings >= ${READINGS_PER_PACK} OR now_ms() - oldest >= least(${MAX_GATHER_MS},
           greatest(${MIN_GATHER_MS}, ${GATHER_MS_PER_SERIES} * packed_series)) AS pack,
         packs_since_merge >= ${PACKS_PER_MERGE}
           OR (packs_since_merge > 0 AND now_ms() - packed_at >= ${IDLE_BEFORE_MERGE_MS}) AS merge
       FROM generations g JOIN log_cursors c ON c.consumer = 'pack' AND c.partition = g.partition,
         LATERAL (
           SELECT sum(count) AS readings, min(received_at) AS oldest, bool_or(backfill) AS backfill
           FROM write_log WHERE partition = g.partition AND seq > c.seq) l
     ) due WHERE pack OR merge`,
  );
}

/** Packs and merges a partition until nothing more is due. */
export async function keepUp(db: Database, partition: number): Promise<void> {
  for (;;) {
    const due = (await dueUpkeep(db)).find((row) => row.partition === partition);
    if (!due) return;
    if (due.pack) await packOnce(db, partition);
    if (due.merge) await mergeSmallBlocks(db, partition);
  }
}
