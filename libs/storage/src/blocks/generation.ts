import { type BlockInfo, type Readings, type TimeRange, sliceReadings } from '#domain';
import { NewRows } from '../copy-in.js';
import type { Sql } from '../sql.js';
import { BLOCK_KEYS, BLOCK_READINGS, KEYED_BLOCKS, encodeBlock } from './blocks.js';

const BLOCK_COLUMNS = {
  partition: 'int2',
  born: 'int8',
  series_id: 'int4',
  first_t: 'int8',
  last_t: 'int8',
  count: 'int4',
  min: 'float8',
  max: 'float8',
  sum: 'float8',
  grain: 'int4',
  outline: 'bytea',
  times: 'bytea',
  vals: 'bytea',
} as const;

/** One change to a partition's blocks, inside a transaction that holds the partition's lock. */
export class Generation {
  private readonly added = new NewRows('blocks', BLOCK_COLUMNS);
  private newestAdded = -Infinity;
  private replaced: BlockInfo[] = [];

  private constructor(
    private readonly tx: Sql,
    private readonly partition: number,
    private readonly number: number,
    /** No earlier generation has a reading after this time. */
    readonly newest: number,
  ) {}

  /** Waits for any other change to the partition to finish. */
  static async begin(tx: Sql, partition: number): Promise<Generation> {
    const [{ generation, newest_t }] = await tx.query<{
      generation: number;
      newest_t: number | null;
    }>(
      'UPDATE generations SET generation = generation + 1 WHERE partition = $1 RETURNING generation, newest_t',
      [partition],
    );
    return new Generation(tx, partition, generation, newest_t ?? -Infinity);
  }

  /** Cuts the readings into blocks of even size. */
  add(seriesId: number, readings: Readings): void {
    const count = readings.t.length;
    const size = Math.ceil(count / Math.ceil(count / BLOCK_READINGS));
    for (let start = 0; start < count; start += size) {
      const block = encodeBlock(
        size === count ? readings : sliceReadings(readings, start, start + size),
      );
      this.added.add(
        Object.assign(block, { partition: this.partition, born: this.number, series_id: seriesId }),
      );
      this.newestAdded = Math.max(this.newestAdded, block.last_t);
    }
  }

  replace(block: BlockInfo): void {
    this.replaced.push(block);
  }

  /** Drops these series' blocks that lie wholly in the range, and says how many readings each lost. */
  dropWithin(ids: number[], { from, to }: TimeRange): Promise<{ id: number; lost: number }[]> {
    return this.tx.query(
      `WITH dropped AS (
         UPDATE blocks SET died = $4 WHERE ctid = ANY(ARRAY(
           SELECT b.ctid FROM unnest($1::int4[]) id, LATERAL (
             SELECT ctid FROM blocks WHERE series_id = id AND died IS NULL
               AND last_t >= $2 AND last_t < $3 AND first_t >= $2 OFFSET 0) b))
         RETURNING series_id, count)
       SELECT series_id AS id, sum(count) AS lost FROM dropped GROUP BY series_id`,
      [ids, from, to, this.number],
    );
  }

  async flush(): Promise<void> {
    const { added, replaced } = this;
    this.replaced = [];
    if (replaced.length > 0) {
      await this.tx.query(
        `UPDATE blocks SET died = ${BLOCK_KEYS.param(1)}
         WHERE ctid = ANY(ARRAY(SELECT b.ctid FROM ${KEYED_BLOCKS}))`,
        [...BLOCK_KEYS.values(replaced), this.number],
      );
    }
    if (added.count === 0) return;
    await this.tx.insert(added);
    if (this.newestAdded <= this.newest) return;
    await this.tx.query('UPDATE generations SET newest_t = $2 WHERE partition = $1', [
      this.partition,
      this.newestAdded,
    ]);
  }
}

export const CURRENT_GENERATIONS = 'ARRAY(SELECT generation FROM generations ORDER BY partition)';

/** Deletes the replaced blocks that no unfinished run can still see. */
export async function sweepBlocks(db: Sql): Promise<void> {
  await db.query(
    `DELETE FROM blocks WHERE ctid = ANY(ARRAY(
       SELECT b.ctid FROM generations g, LATERAL (
         SELECT ctid FROM blocks WHERE partition = g.partition AND died <= least(g.generation,
           (SELECT min(r.generations[g.partition + 1]) FROM runs r WHERE finished_at IS NULL))
         LIMIT 20000) b))`,
  );
}
