// An import is staged in the log, unseen, and then published whole or not at all.
import { HOUR, InputError, type Series, firstAtOrAfter, formatSeries } from '#domain';
import type { Database } from '../database.js';
import { readRanges } from '../read.js';
import { seriesByIds } from '../series.js';
import { type Sql, lock, rowSet } from '../sql.js';
import {
  ENTRY_COLUMNS,
  type EntryData,
  type PlacedBatch,
  decodeEntry,
  toEntries,
} from './entries.js';
import { type Grouped, readingsAt } from './grouping.js';

const ENTRIES = rowSet('e', ENTRY_COLUMNS);
/** More changes than this are not a file that repeats some of its own times. */
const TRACKED_CHANGES = 200_000;

interface Change {
  series: Series;
  t: number;
  stored: number;
  imported: number;
}

export class StagedImport {
  private batches = 0;
  /** By series id. */
  private readonly lastTimes = new Map<number, number>();

  private constructor(
    private readonly db: Database,
    private readonly id: number,
  ) {}

  static async begin(db: Database): Promise<StagedImport> {
    const [{ id }] = await db.query<{ id: number }>(
      'INSERT INTO imports DEFAULT VALUES RETURNING id',
    );
    return new StagedImport(db, id);
  }

  async add(placed: PlacedBatch): Promise<void> {
    const { batch, places } = placed;
    const lasts = places.map(() => -Infinity);
    for (let i = 0; i < batch.length; i++)
      lasts[batch.index[i]] = Math.max(lasts[batch.index[i]], batch.t[i]);
    places.forEach((place, s) => {
      if (place && lasts[s] > (this.lastTimes.get(place.id) ?? -Infinity))
        this.lastTimes.set(place.id, lasts[s]);
    });
    await this.db.query(
      `WITH touched AS (UPDATE imports SET touched_at = now_ms() WHERE id = ${ENTRIES.param(1)})
       INSERT INTO write_log (import_id, import_batch, backfill, ${ENTRIES.names})
       SELECT ${ENTRIES.param(1)}, ${ENTRIES.param(2)}, true, ${ENTRIES.names} FROM ${ENTRIES.from}`,
      [...ENTRIES.values(toEntries([placed])), this.id, this.batches++],
    );
  }

  /** Without `overwrite`, throws an `InputError` rather than change a stored value. */
  publish({ overwrite }: { overwrite: boolean }): Promise<void> {
    return this.db.transaction(async (tx) => {
      // One at a time, or two stations' files could each pass the check and then collide.
      await lock(tx, 'publishImport');
      const kept = await tx.query('SELECT FROM imports WHERE id = $1 FOR UPDATE', [this.id]);
      if (kept.length === 0)
        throw new InputError('The upload stalled for too long. Send it again.');
      if (!overwrite) await this.refuseChanges(tx);
      // In the order that writers lock series in.
      await tx.query(
        `UPDATE series s SET imported_at = now_ms(), imported_until = greatest(imported_until, least(n.last, now_ms()))
         FROM (
           SELECT id, last FROM series JOIN unnest($1::int4[], $2::int8[]) i(id, last) USING (id)
           ORDER BY key_hash FOR NO KEY UPDATE OF series
         ) n WHERE s.id = n.id`,
        [[...this.lastTimes.keys()], [...this.lastTimes.values()]],
      );
      await tx.query(
        `WITH taken AS MATERIALIZED (
           SELECT partition, take_seqs(partition, count(*)) - count(*) AS before
           FROM write_log WHERE import_id = $1 GROUP BY partition ORDER BY partition
         ), staged AS (
           SELECT partition, import_batch, before + row_number() OVER (PARTITION BY partition ORDER BY import_batch) AS seq
           FROM write_log JOIN taken USING (partition) WHERE import_id = $1
         )
         UPDATE write_log l SET seq = s.seq, import_id = NULL, received_at = now_ms()
         FROM staged s WHERE l.import_id = $1 AND (l.import_batch, l.partition) = (s.import_batch, s.partition)`,
        [this.id],
      );
    });
  }

  /** Drops whatever was not published. */
  async end(): Promise<void> {
    await this.db.query('DELETE FROM imports WHERE id = $1', [this.id]);
  }

  private async refuseChanges(tx: Sql): Promise<void> {
    const changes = new Map<string, Change>();
    for (let batch = 0; batch < this.batches && changes.size < TRACKED_CHANGES; batch++) {
      const rows = await tx.query<EntryData>(
        `SELECT count, series_ids, starts, times, vals FROM write_log
         WHERE import_id = $1 AND import_batch = $2`,
        [this.id, batch],
      );
      for (const row of rows) await findChanges(tx, decodeEntry(row), changes);
    }
    const [first] = changes.values();
    if (!first) return;
    const count = changes.size < TRACKED_CHANGES ? changes.size : `at least ${changes.size}`;
    throw new InputError(
      `This file would change stored values (${count}), such as ${formatSeries(first.series)} at ` +
        `${new Date(first.t).toISOString()} from ${first.stored} to ${first.imported}. If it is another ` +
        `station's, tell them apart with --tag station=NAME. To replace the values, give --overwrite.`,
      'conflict',
    );
  }
}

async function findChanges(tx: Sql, staged: Grouped, changes: Map<string, Change>): Promise<void> {
  const byId = new Map((await seriesByIds(tx, staged.ids)).map((series) => [series.id, series]));
  const ranges = staged.ids.map((id, i) => ({
    series: byId.get(id)!,
    from: staged.t[staged.starts[i]],
    to: staged.t[staged.starts[i + 1] - 1] + 1,
  }));
  let i = 0;
  for await (const { series, readings: stored } of readRanges(tx, ranges)) {
    const { t, v } = readingsAt(staged, i++);
    for (let n = 0, at = 0; n < t.length && at < stored.t.length; n++) {
      if (stored.t[at] < t[n]) at = firstAtOrAfter(stored.t, t[n]);
      if (stored.t[at] !== t[n]) continue;
      const change = stored.v[at] !== v[n];
      // A later row of the file for the same time decides, so it can also undo a change.
      if (change)
        changes.set(`${series.id} ${t[n]}`, {
          series,
          t: t[n],
          stored: stored.v[at],
          imported: v[n],
        });
      else if (changes.size > 0) changes.delete(`${series.id} ${t[n]}`);
      at++;
    }
  }
}

/** Drops what a crashed server left staged. */
export async function dropAbandonedImports(db: Sql): Promise<void> {
  await db.query(
    `DELETE FROM imports WHERE id IN (
       SELECT id FROM imports WHERE touched_at < now_ms() - $1 FOR UPDATE SKIP LOCKED)`,
    [HOUR],
  );
}
