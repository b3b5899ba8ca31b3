// An import is staged in the log, unseen, and then published whole or not at all.
import {
  HOUR,
  InputError,
  type Series,
  type SeriesFacts,
  formatSeries,
  isSameUnit,
  quote,
} from '#domain';
import type { Database } from '../database.js';
import { addFlags, clearFlags } from '../review/flags.js';
import { SERIES_COLUMNS } from '../series.js';
import { type Sql, lock, rowSet } from '../sql.js';
import {
  ENTRY_COLUMNS,
  type EntryData,
  type PlacedBatch,
  decodeEntry,
  toEntries,
} from './entries.js';
import { Changes, type OnOverlap, findOverlaps } from './overlaps.js';

export type { PlacedBatch };

const ENTRIES = rowSet('e', ENTRY_COLUMNS);
const IMPORTED = rowSet('i', { id: 'int4', last: 'int8', new_unit: 'text' });

type StoredSeries = Series & { importedAt: number | null; storedUnit: string | null };

export class StagedImport {
  /** Readings staged. A time that one batch repeats counts once. */
  readings = 0;
  private batches = 0;
  /** By each series' key. */
  private readonly spans = new Map<string, { id: number; first: number; last: number }>();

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
    this.widenSpans(placed);
    const entries = toEntries([placed]);
    for (const { count } of entries) this.readings += count;
    await this.db.query(
      `WITH touched AS (UPDATE imports SET touched_at = now_ms() WHERE id = ${ENTRIES.param(1)})
       INSERT INTO write_log (import_id, import_batch, backfill, ${ENTRIES.names})
       SELECT ${ENTRIES.param(1)}, ${ENTRIES.param(2)}, true, ${ENTRIES.names} FROM ${ENTRIES.from}`,
      [...ENTRIES.values(entries), this.id, this.batches++],
    );
  }

  /** Without `overwrite`, throws an `InputError` rather than change a stored value or unit. */
  async publish({ overwrite }: { overwrite: boolean }, facts: SeriesFacts[] = []): Promise<void> {
    // A long check must not hold up other imports, so under the lock only what they changed is checked again.
    const checked = overwrite ? [] : await this.storedSeries(this.db);
    await this.refuseChanges(this.db, checked, facts);
    const versions = new Map(checked.map(({ id, importedAt }) => [id, importedAt]));
    await this.publishAfter(facts, async (tx) => {
      if (overwrite) return;
      const stored = await this.storedSeries(tx);
      const changed = stored.filter(({ id, importedAt }) => versions.get(id) !== importedAt);
      await this.refuseChanges(tx, changed, facts);
    });
  }

  /** Publishes in the transaction of `check`, which runs while no other import can be published. */
  publishAfter<T>(facts: SeriesFacts[], check: (tx: Sql) => Promise<T>): Promise<T> {
    return this.db.transaction(async (tx) => {
      // One at a time, or two stations' files could each pass the check and then collide.
      await lock(tx, 'publishImport');
      const kept = await tx.query('SELECT FROM imports WHERE id = $1 FOR UPDATE', [this.id]);
      if (kept.length === 0)
        throw new InputError('The upload stalled for too long. Send it again.');
      const result = await check(tx);
      await this.saveFlags(tx, facts);
      await this.markSeries(tx, facts);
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
      return result;
    });
  }

  /** Drops whatever was not published. */
  async end(): Promise<void> {
    await this.db.query('DELETE FROM imports WHERE id = $1', [this.id]);
  }

  /** Those of its series that may have readings already. */
  storedSeries(db: Sql): Promise<StoredSeries[]> {
    return db.query<StoredSeries>(
      `SELECT ${SERIES_COLUMNS}, imported_at AS "importedAt", unit AS "storedUnit" FROM series
       WHERE id = ANY($1) AND (live OR imported_at IS NOT NULL)`,
      [Array.from(this.spans.values(), ({ id }) => id)],
    );
  }

  /** Visits, in row order, each time that these series already have. */
  async findOverlaps(
    db: Sql,
    series: Series[],
    visit: OnOverlap,
    isDone = () => false,
  ): Promise<void> {
    const wanted = new Map(series.map((one) => [one.id, one]));
    for (let batch = 0; batch < this.batches && wanted.size > 0 && !isDone(); batch++) {
      const rows = await db.query<EntryData>(
        `SELECT count, series_ids, starts, times, vals FROM write_log
         WHERE import_id = $1 AND import_batch = $2`,
        [this.id, batch],
      );
      for (const row of rows) await findOverlaps(db, decodeEntry(row), wanted, visit);
    }
  }

  private widenSpans({ batch: { series, index, t, length }, places }: PlacedBatch): void {
    const firsts = new Float64Array(series.length).fill(Infinity);
    const lasts = new Float64Array(series.length).fill(-Infinity);
    for (let i = 0; i < length; i++) {
      if (t[i] < firsts[index[i]]) firsts[index[i]] = t[i];
      if (t[i] > lasts[index[i]]) lasts[index[i]] = t[i];
    }
    for (const [s, place] of places.entries()) {
      if (!place) continue;
      const { first = Infinity, last = -Infinity } = this.spans.get(series[s].key) ?? {};
      this.spans.set(series[s].key, {
        id: place.id,
        first: Math.min(first, firsts[s]),
        last: Math.max(last, lasts[s]),
      });
    }
  }

  /** `apart` says how to keep two series apart. */
  refuseUnits(stored: StoredSeries[], facts: SeriesFacts[], giver: string, apart: string): void {
    const units = new Map(facts.map(({ key, unit }) => [this.spans.get(key.key)?.id, unit]));
    for (const series of stored) {
      const unit = units.get(series.id);
      if (!unit || !series.storedUnit || isSameUnit(unit, series.storedUnit)) continue;
      throw new InputError(
        `${formatSeries(series)} is stored in ${quote(series.storedUnit)}, but ${giver} gives it in ${quote(unit)}. ` +
          `Keep them apart with ${apart}. If both mean the same, give --overwrite.`,
        'conflict',
      );
    }
  }

  private async refuseChanges(
    db: Sql,
    stored: StoredSeries[],
    facts: SeriesFacts[],
  ): Promise<void> {
    this.refuseUnits(stored, facts, 'this file', '--tag or --rename');
    const changes = new Changes();
    await this.findOverlaps(db, stored, changes.note, () => changes.isFull);
    changes.refuseAny('file', '--tag station=NAME');
  }

  /** A file's flags replace those of an earlier copy, as when provisional values have been approved. */
  private async saveFlags(tx: Sql, facts: SeriesFacts[]): Promise<void> {
    const flagged = facts.flatMap(({ key, flags }) =>
      flags ? [{ ...this.spans.get(key.key)!, flags }] : [],
    );
    if (flagged.length === 0) return;
    await clearFlags(
      tx,
      flagged.map(({ id, first, last }) => ({ seriesId: id, from: first, to: last + 1 })),
    );
    await addFlags(
      tx,
      flagged.flatMap(({ id, flags }) =>
        flags.map((range) => ({ ...range, seriesId: id, rejects: false })),
      ),
    );
  }

  private async markSeries(tx: Sql, facts: SeriesFacts[]): Promise<void> {
    const units = new Map(facts.map(({ key, unit }) => [key.key, unit]));
    const rows = Array.from(this.spans, ([key, { id, last }]) => ({
      id,
      last,
      new_unit: units.get(key),
    }));
    // In the order that writers lock series in. `imported_at` always moves, as `publish` watches it.
    await tx.query(
      `UPDATE series s SET imported_at = greatest(now_ms(), imported_at + 1), unit = coalesce(new_unit, unit),
         imported_until = greatest(imported_until, least(n.last, now_ms()))
       FROM (
         SELECT id, last, new_unit FROM series JOIN ${IMPORTED.from} USING (id)
         ORDER BY key_hash FOR NO KEY UPDATE OF series
       ) n WHERE s.id = n.id`,
      IMPORTED.values(rows.filter(({ last }) => last > -Infinity)),
    );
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
