// Joins small blocks, so that a trickle of readings ends up as compact as an import.
import { type BlockInfo, concatReadings } from '#domain';
import type { Database } from '../database.js';
import { type Sql, chunks } from '../sql.js';
import { BLOCK_INFO, BLOCK_READINGS, loadBlocks } from './blocks.js';
import { Generation } from './generation.js';

/** Must equal the bound of the small_blocks index. */
const SMALL = BLOCK_READINGS / 2;
const SERIES_PER_STEP = 250;
const MERGES_IN_MEMORY = 125;

/**
 * Which of some adjacent small blocks to join. A block is rewritten only to fill up or to grow by
 * half, so each reading is rewritten a logarithmic number of times.
 */
export function planMerges<Block extends { count: number }>(chain: Block[]): Block[][] {
  const merges: Block[][] = [];
  let open: Block[] = [];
  let total = 0;
  for (const block of chain) {
    open.push(block);
    total += block.count;
    if (total < SMALL) continue;
    merges.push(open);
    open = [];
    total = 0;
  }
  const from = open.findIndex(({ count }) => count <= 2 * (total -= count));
  return from < 0 ? merges : [...merges, open.slice(from)];
}

/** Runs of adjacent small blocks, for the next series after `afterId` that have several. */
async function nextChains(tx: Sql, partition: number, afterId: number): Promise<BlockInfo[][]> {
  const small = `partition = $1 AND count < ${SMALL} AND died IS NULL`;
  const blocks = await tx.query<BlockInfo & { nextLast: number | null }>(
    `SELECT ${BLOCK_INFO}, (
       SELECT last_t FROM blocks WHERE series_id = b.series_id AND last_t > b.last_t AND died IS NULL
       ORDER BY last_t LIMIT 1) AS "nextLast"
     FROM (
       SELECT series_id FROM blocks WHERE ${small} AND series_id > $2
       GROUP BY series_id HAVING count(*) > 1 ORDER BY series_id LIMIT ${SERIES_PER_STEP}
     ) s, LATERAL (SELECT * FROM blocks WHERE ${small} AND series_id = s.series_id OFFSET 0) b
     ORDER BY b.series_id, b.last_t`,
    [partition, afterId],
  );
  const chains: BlockInfo[][] = [];
  blocks.forEach((block, i) => {
    const before = blocks[i - 1];
    if (before?.seriesId !== block.seriesId || before.nextLast !== block.last) chains.push([]);
    chains[chains.length - 1].push(block);
  });
  return chains;
}

/** Works in short transactions, so that packing can go on in between. */
export async function mergeSmallBlocks(db: Database, partition: number): Promise<void> {
  let afterId: number | undefined = 0;
  while (afterId !== undefined) {
    const from: number = afterId;
    afterId = await db.transaction(async (tx) => {
      const generation = await Generation.begin(tx, partition);
      const chains = await nextChains(tx, partition, from);
      for (const merges of chunks(chains.flatMap(planMerges), MERGES_IN_MEMORY)) {
        const stored = await loadBlocks(tx, merges.flat());
        let at = 0;
        for (const blocks of merges) {
          for (const block of blocks) generation.replace(block);
          generation.add(
            blocks[0].seriesId,
            concatReadings(stored.slice(at, (at += blocks.length))),
          );
        }
        await generation.flush();
      }
      return chains.at(-1)?.[0].seriesId;
    });
  }
  await db.query('UPDATE generations SET packs_since_merge = 0 WHERE partition = $1', [partition]);
}
