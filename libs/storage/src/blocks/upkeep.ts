// When to pack and when to merge.
import { MINUTE, SECOND } from '#domain';
import type { Database } from '../database.js';
import type { Sql } from '../sql.js';
import { mergeSmallBlocks } from './merge.js';
import { READINGS_PER_PACK, packOnce } from './pack.js';

// A pack costs a row for each series, so the more series a partition has, the longer it gathers.
const GATHER_MS = { perSeries: 20, least: 5 * SECOND, most: 5 * MINUTE };
const GATHER_READINGS = { perSeries: 160, least: 1_000_000, most: 0.8 * READINGS_PER_PACK };
/** Every read of a series searches its partition's unpacked entries. */
const MAX_ENTRIES = 10_000;
/** Once writes have stopped, there is nothing to wait for. */
const QUIET_MS = MINUTE;
/** A flood shows its end sooner. Until then it gathers longer, for blocks that need no merging. */
const FLOOD = {
  readings: 10_000,
  readingsPerSeries: 16,
  quietMs: 2 * SECOND,
  gatherMs: 20 * SECOND,
};
const PACKS_PER_MERGE = 8;
const IDLE_BEFORE_MERGE_MS = 2 * MINUTE;

const forSeries = ({ perSeries, least, most }: typeof GATHER_MS) =>
  `least(${most}, greatest(${least}, ${perSeries} * packed_series::int8))`;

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
         backfill OR readings >= ${forSeries(GATHER_READINGS)} OR entries >= ${MAX_ENTRIES} OR CASE
           WHEN readings >= greatest(${FLOOD.readings}, ${FLOOD.readingsPerSeries} * packed_series::int8)
           THEN now_ms() - newest >= ${FLOOD.quietMs}
             OR now_ms() - oldest >= greatest(${FLOOD.gatherMs}, ${forSeries(GATHER_MS)})
           ELSE now_ms() - newest >= ${QUIET_MS} OR now_ms() - oldest >= ${forSeries(GATHER_MS)} END AS pack,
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
