// Moves readings from the write log into blocks.
import { type BlockInfo, type Readings, mergeReadings, within } from '#domain';
import type { Database } from '../database.js';
import { type Grouped, readingsAt, regroup } from '../log/grouping.js';
import { readLog } from '../log/reader.js';
import { type Sql, chunks, rowSet } from '../sql.js';
import { BLOCK_INFO, loadBlocks } from './blocks.js';
import { noteFresh } from './fresh.js';
import { Generation } from './generation.js';

export const READINGS_PER_PACK = 1_000_000;
const BLOCKS_IN_MEMORY = 200;

const SPANS = rowSet('n', { id: 'int4', first: 'int8', last: 'int8' });

async function overlappingBlocks(tx: Sql, { ids, starts, t }: Grouped) {
  const spans = ids.map((id, i) => ({ id, first: t[starts[i]], last: t[starts[i + 1] - 1] }));
  const rows = await tx.query<BlockInfo & { nth: number }>(
    `SELECT n.nth::int, ${BLOCK_INFO} FROM ${SPANS.from}, LATERAL (
       SELECT * FROM blocks
       WHERE series_id = n.id AND last_t >= n.first AND first_t <= n.last AND died IS NULL OFFSET 0) b
     ORDER BY n.nth, b.last_t`,
    SPANS.values(spans),
  );
  const blocks = ids.map((): BlockInfo[] => []);
  for (const row of rows) blocks[row.nth - 1].push(row);
  return { spans, blocks };
}

function isSame(stored: Readings, merged: Readings): boolean {
  return stored.t.length === merged.t.length && stored.v.every((v, i) => Object.is(v, merged.v[i]));
}

/** Readings between blocks make new blocks. Those inside one replace it, so no two ever overlap. */
async function writeBlocks(tx: Sql, generation: Generation, fresh: Grouped): Promise<void> {
  const { spans, blocks } = await overlappingBlocks(tx, fresh);
  const touched: { block: BlockInfo; late: Readings }[] = [];
  fresh.ids.forEach((id, i) => {
    const readings = readingsAt(fresh, i);
    let from = -Infinity;
    for (const block of blocks[i]) {
      generation.add(id, within(readings, { from, to: block.first }));
      from = block.last + 1;
      const late = within(readings, { from: block.first, to: from });
      if (late.t.length > 0) touched.push({ block, late });
    }
    generation.add(id, within(readings, { from, to: Infinity }));
  });
  await generation.flush();

  for (const chunk of chunks(touched, BLOCKS_IN_MEMORY)) {
    const stored = await loadBlocks(
      tx,
      chunk.map(({ block }) => block),
    );
    chunk.forEach(({ block, late }, i) => {
      const merged = mergeReadings(stored[i], late);
      if (isSame(stored[i], merged)) return;
      generation.replace(block);
      generation.add(block.seriesId, merged);
    });
    await generation.flush();
  }
  await noteFresh(tx, spans);
  await tx.query('DELETE FROM deleted_series WHERE series_id = ANY($1)', [fresh.ids]);
}

/** Packs one helping of the log and returns how far the partition is now packed. */
export function packOnce(db: Database, partition: number): Promise<number> {
  return db.transaction(async (tx) => {
    const generation = await Generation.begin(tx, partition);
    const [cursor] = await tx.query<{ seq: number }>(
      `SELECT seq FROM log_cursors WHERE consumer = 'pack' AND partition = $1`,
      [partition],
    );
    const entries = await readLog(tx, partition, {
      afterSeq: cursor.seq,
      readings: READINGS_PER_PACK,
    });
    if (entries.length === 0) return cursor.seq;

    const fresh = regroup(entries.map(({ readings }) => readings));
    await writeBlocks(tx, generation, fresh);
    const { seq } = entries[entries.length - 1];
    await tx.query(
      `WITH moved AS (UPDATE log_cursors SET seq = $2 WHERE consumer = 'pack' AND partition = $1)
       UPDATE generations
       SET packed_at = now_ms(), packed_series = $3, packs_since_merge = packs_since_merge + 1
       WHERE partition = $1`,
      [partition, seq, fresh.ids.length],
    );
    return seq;
  });
}

/** Packs everything that was acknowledged in these partitions before the call. */
export async function packAll(db: Database, partitions: number[]): Promise<void> {
  const behind = await db.query<{ partition: number; last_seq: number }>(
    `SELECT partition, last_seq FROM log_partitions JOIN log_cursors USING (partition)
     WHERE consumer = 'pack' AND seq < last_seq AND partition = ANY($1)`,
    [partitions],
  );
  for (const { partition, last_seq } of behind) {
    while ((await packOnce(db, partition)) < last_seq);
  }
}
