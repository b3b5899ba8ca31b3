// Deleting is a change to blocks like any other, so a run that has pinned a generation is not
// disturbed. The log is never edited: what it holds is packed first, and what comes later stays.
import {
  MIN_TIME,
  SECOND,
  type Series,
  type TimeRange,
  concatReadings,
  isAllTime,
  within,
} from '#domain';
import { listBlocks, loadBlocks } from '../blocks/blocks.js';
import { Generation } from '../blocks/generation.js';
import { packAll } from '../blocks/pack.js';
import type { Database } from '../database.js';
import { Pacer, rangesOf } from '../query/index.js';
import { forgetReview } from '../review/index.js';
import { type Sql, chunks } from '../sql.js';

const SERIES_PER_STEP = 2000;
/**
 * A transaction holds up packing, so it takes no further step after this long. It takes as many as it
 * can, because each commit has the evaluators read all their series again.
 */
const TRANSACTION_MS = 5 * SECOND;
const BLOCKS_IN_MEMORY = 200;

/** Packs the series' partitions, and splits them into steps that each lie in one, in locking order. */
export async function deletionSteps(db: Database, series: Series[]): Promise<Series[][]> {
  const partitions = [...new Set(series.map(({ partition }) => partition))].sort((a, b) => a - b);
  await packAll(db, partitions);
  return partitions.flatMap((wanted) =>
    chunks(
      series.filter(({ partition }) => partition === wanted),
      SERIES_PER_STEP,
    ),
  );
}

/** Takes a range out of one step's blocks, and returns how many readings each series lost. */
export async function cutBlocks(tx: Sql, step: Series[], range: TimeRange): Promise<number[]> {
  const [ids, pacer] = [step.map(({ id }) => id), new Pacer()];
  const generation = await Generation.begin(tx, step[0].partition);
  const lost = new Map((await generation.dropWithin(ids, range)).map((one) => [one.id, one.lost]));
  const edges = isAllTime(range) ? [] : (await listBlocks(tx, rangesOf(step, range))).flat();
  for (const chunk of chunks(edges, BLOCKS_IN_MEMORY)) {
    await pacer.forEach([...(await loadBlocks(tx, chunk)).entries()], ([i, readings]) => {
      const block = chunk[i];
      const kept = concatReadings([
        within(readings, { from: -Infinity, to: range.from }),
        within(readings, { from: range.to, to: Infinity }),
      ]);
      if (kept.t.length === block.count) return;
      generation.replace(block);
      generation.add(block.seriesId, kept);
      lost.set(block.seriesId, (lost.get(block.seriesId) ?? 0) + block.count - kept.t.length);
    });
    await generation.flush();
  }
  return ids.map((id) => lost.get(id) ?? 0);
}

/** Hides the series that are left empty, and has the evaluators look at all of them afresh. */
async function markDeleted(tx: Sql, ids: number[]): Promise<void> {
  // Series are locked in the order that writers lock them in. Naming retired_at wakes the evaluators.
  await tx.query(
    `WITH locked AS (
       SELECT id, partition, NOT EXISTS (SELECT FROM blocks WHERE series_id = id AND died IS NULL) AS empty
       FROM series WHERE id = ANY($1) ORDER BY key_hash FOR NO KEY UPDATE
     ), hidden AS (
       INSERT INTO deleted_series SELECT id, partition FROM locked WHERE empty ON CONFLICT DO NOTHING
     )
     UPDATE series s SET trimmed_at = now_ms(),
       retired_at = CASE WHEN empty THEN now_ms() ELSE retired_at END,
       unit = CASE WHEN NOT empty THEN unit END,
       imported_until = CASE WHEN imported_at IS NOT NULL THEN (
         SELECT least(imported_until, coalesce(max(last_t), $2)) FROM blocks
         WHERE series_id = s.id AND died IS NULL) END
     FROM locked WHERE s.id = locked.id`,
    [ids, MIN_TIME],
  );
}

/**
 * Deletes what was acknowledged before the call, and returns how many readings each series lost.
 * A series loses all of the range or none, so an interrupted call can be repeated. One that has
 * no readings there is left alone, unless the range is all of time.
 */
export async function deleteReadings(
  db: Database,
  series: Series[],
  range: TimeRange,
): Promise<number[]> {
  const lost = new Map<number, number>();
  const steps = await deletionSteps(db, series);
  while (steps.length > 0) {
    await db.transaction(async (tx) => {
      const until = performance.now() + TRANSACTION_MS;
      const affected: number[] = [];
      while (steps.length > 0 && performance.now() < until) {
        const step = steps.shift()!;
        const counts = await cutBlocks(tx, step, range);
        step.forEach(({ id }, i) => {
          lost.set(id, counts[i]);
          if (counts[i] > 0 || isAllTime(range)) affected.push(id);
        });
      }
      if (affected.length === 0) return;
      await forgetReview(tx, affected, range);
      await markDeleted(tx, affected);
    });
  }
  return series.map(({ id }) => lost.get(id)!);
}
