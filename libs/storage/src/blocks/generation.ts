import { type BlockInfo, type Readings, sliceReadings } from '#domain';
import { encodeColumn } from '../codec/column.js';
import { type Sql, rowSet } from '../sql.js';
import { BLOCK_KEYS, BLOCK_READINGS, KEYED_BLOCKS } from './blocks.js';
import { encodeOutline } from './outline.js';

const NEW_BLOCKS = rowSet('n', {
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
});

function encodeBlock(seriesId: number, { t, v }: Readings) {
  let min = v[0];
  let max = min;
  let sum = 0;
  for (let i = 0; i < v.length; i++) {
    if (v[i] < min) min = v[i];
    if (v[i] > max) max = v[i];
    sum += v[i];
  }
  return {
    series_id: seriesId,
    first_t: t[0],
    last_t: t[t.length - 1],
    count: t.length,
    min,
    max,
    sum,
    ...encodeOutline({ t, v }),
    times: encodeColumn(t),
    vals: encodeColumn(v),
  };
}

/** One change to a partition's blocks, inside a transaction that holds the partition's lock. */
export class Generation {
  private added: ReturnType<typeof encodeBlock>[] = [];
  private replaced: BlockInfo[] = [];

  private constructor(
    private readonly tx: Sql,
    private readonly partition: number,
    private readonly number: number,
  ) {}

  /** Waits for any other change to the partition to finish. */
  static async begin(tx: Sql, partition: number): Promise<Generation> {
    const [{ generation }] = await tx.query<{ generation: number }>(
      'UPDATE generations SET generation = generation + 1 WHERE partition = $1 RETURNING generation',
      [partition],
    );
    return new Generation(tx, partition, generation);
  }

  /** Cuts the readings into blocks of even size. */
  add(seriesId: number, readings: Readings): void {
    const count = readings.t.length;
    const size = Math.ceil(count / Math.ceil(count / BLOCK_READINGS));
    for (let start = 0; start < count; start += size) {
      this.added.push(encodeBlock(seriesId, sliceReadings(readings, start, start + size)));
    }
  }

  replace(block: BlockInfo): void {
    this.replaced.push(block);
  }

  async flush(): Promise<void> {
    const { added, replaced } = this;
    this.added = [];
    this.replaced = [];
    if (replaced.length > 0) {
      await this.tx.query(
        `UPDATE blocks SET died = ${BLOCK_KEYS.param(1)}
         WHERE ctid = ANY(ARRAY(SELECT b.ctid FROM ${KEYED_BLOCKS}))`,
        [...BLOCK_KEYS.values(replaced), this.number],
      );
    }
    if (added.length > 0) {
      await this.tx.query(
        `INSERT INTO blocks (partition, born, ${NEW_BLOCKS.names})
         SELECT ${NEW_BLOCKS.param(1)}, ${NEW_BLOCKS.param(2)}, ${NEW_BLOCKS.names} FROM ${NEW_BLOCKS.from}`,
        [...NEW_BLOCKS.values(added), this.partition, this.number],
      );
    }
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
