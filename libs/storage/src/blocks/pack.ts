// Moves readings from the write log into blocks.
import { type BlockInfo, type Readings, mergeReadings, within } from '#domain';
import type { Database } from '../database.js';
import { regroupEntries } from '../log/entries.js';
import { type Grouped, readingsAt } from '../log/grouping.js';
import { fetchLog } from '../log/reader.js';
import { type ReadingsRoom, withRoom } from '../log/room.js';
import { type Sql, chunks, rowSet } from '../sql.js';
import { BLOCK_INFO, loadBlocks } from './blocks.js';
import { type FreshSpan, noteFresh } from './fresh.js';
import { Generation } from './generation.js';

export const READINGS_PER_PACK = 2_500_000;
const BLOCKS_IN_MEMORY = 200;

const SPANS = rowSet('n', { id: 'int4', first: 'int8', last: 'int8' });

/** By series id, the live blocks that its span touches, in time order. */
async function overlappingBlocks(tx: Sql, spans: FreshSpan[]): Promise<Map<number, BlockInfo[]>> {
  const blocks = new Map<number, BlockInfo[]>();
  if (spans.length === 0) return blocks;
  const rows = await tx.query<BlockInfo>(
    `SELECT ${BLOCK_INFO} FROM ${SPANS.from}, LATERAL (
       SELECT * FROM blocks
       WHERE series_id = n.id AND last_t >= n.first AND first_t <= n.last AND died IS NULL OFFSET 0) b
     ORDER BY b.last_t`,
    SPANS.values(spans),
  );
  for (const row of rows) {
    if (!blocks.has(row.seriesId)) blocks.set(row.seriesId, []);
    blocks.get(row.seriesId)!.push(row);
  }
  return blocks;
}

function isSame(stored: Readings, merged: Readings): boolean {
  return stored.t.length === merged.t.length && stored.v.every((v, i) => Object.is(v, merged.v[i]));
}

/** Readings between blocks make new blocks. Those inside one replace it, so no two ever overlap. */
async function writeBlocks(tx: Sql, generation: Generation, fresh: Grouped): Promise<void> {
  const { ids, starts, t } = fresh;
  const spans = ids.map((id, i) => ({ id, first: t[starts[i]], last: t[starts[i + 1] - 1] }));
  const blocks = await overlappingBlocks(
    tx,
    spans.filter(({ first }) => first <= generation.newest),
  );
  const touched: { block: BlockInfo; late: Readings }[] = [];
  ids.forEach((id, i) => {
    const readings = readingsAt(fresh, i);
    let from = -Infinity;
    for (const block of blocks.get(id) ?? []) {
      generation.add(id, within(readings, { from, to: block.first }));
      from = block.last + 1;
      const late = within(readings, { from: block.first, to: from });
      if (late.t.length > 0) touched.push({ block, late });
    }
    generation.add(id, blocks.has(id) ? within(readings, { from, to: Infinity }) : readings);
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
}

/** Packs one helping of the log and returns how far the partition is now packed. */
export function packOnce(db: Database, partition: number): Promise<number> {
  return withRoom((room) => db.transaction((tx) => pack(tx, partition, room)));
}

async function pack(tx: Sql, partition: number, room: ReadingsRoom): Promise<number> {
  const generation = await Generation.begin(tx, partition);
  const [cursor] = await tx.query<{ seq: number; hasDeleted: boolean }>(
    `SELECT seq, EXISTS (SELECT FROM deleted_series WHERE partition = $1) AS "hasDeleted"
     FROM log_cursors WHERE consumer = 'pack' AND partition = $1`,
    [partition],
  );
  const entries = await fetchLog(tx, partition, {
    afterSeq: cursor.seq,
    readings: READINGS_PER_PACK,
  });
  if (entries.length === 0) return cursor.seq;

  const fresh = regroupEntries(entries, { room });
  await writeBlocks(tx, generation, fresh);
  if (cursor.hasDeleted)
    await tx.query('DELETE FROM deleted_series WHERE series_id = ANY($1)', [fresh.ids]);
  const { seq } = entries[entries.length - 1];
  await tx.query(
    `WITH moved AS (UPDATE log_cursors SET seq = $2 WHERE consumer = 'pack' AND partition = $1)
     UPDATE generations
     SET packed_at = now_ms(), packed_series = $3, packs_since_merge = packs_since_merge + 1
     WHERE partition = $1`,
    [partition, seq, fresh.ids.length],
  );
  return seq;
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
