// The progress of `stillwell migrate`. A page's readings and its position are one commit, so a copy
// that is killed at any moment neither loses a row nor counts one twice.
import type { CopyCheck, CopyPage, CopyProgress, CopyRequest, CopyStart, Series } from '#domain';
import { InputError } from '#domain';
import { packAll } from './blocks/pack.js';
import type { Database } from './database.js';
import type { PlacedBatch } from './log/entries.js';
import type { StagedImport } from './log/imports.js';
import { Changes } from './log/overlaps.js';
import type { Sql } from './sql.js';

const PROGRESS = 'id, last_id AS "lastId", rows, unmapped, repeated';

export function beginCopy(
  db: Database,
  { name, settings, restart }: CopyRequest,
): Promise<CopyStart> {
  return db.transaction(async (tx) => {
    // A copy that has stored nothing yet may still change its settings.
    const [copy] = await tx.query<CopyProgress>(
      `INSERT INTO copies AS c (name, settings) VALUES ($1, $2)
       ON CONFLICT (name) DO UPDATE SET settings = $2, last_id = NULL, rows = 0, unmapped = 0, repeated = 0
         WHERE $3 OR (c.rows = c.unmapped AND c.settings <> $2)
       RETURNING ${PROGRESS}`,
      [name, settings, restart],
    );
    if (copy) return { ...copy, series: [] };
    const [resumed] = await tx.query<CopyProgress>(
      `SELECT ${PROGRESS} FROM copies WHERE name = $1 AND settings = $2`,
      [name, settings],
    );
    if (!resumed) {
      throw new InputError(
        'The mapping has changed since rows were copied. Delete any series that it made wrongly, then give --restart.',
        'conflict',
      );
    }
    const series = await tx.query<CopyStart['series'][number]>(
      `SELECT metric, tags, last_t AS last FROM copied_series JOIN series ON id = series_id WHERE copy_id = $1`,
      [resumed.id],
    );
    return { ...resumed, series };
  });
}

/** Returns the series that the copy was the first to write to. */
async function noteSeries(tx: Sql, id: number, { batch, places }: PlacedBatch, stored: Series[]) {
  const lasts = new Float64Array(places.length);
  for (let i = 0; i < batch.length; i++) lasts[batch.index[i]] = batch.t[i];
  const rows = await tx.query<{ series_id: number; own: boolean }>(
    `INSERT INTO copied_series (copy_id, series_id, own, last_t)
     SELECT DISTINCT ON (id) $1::int4, id, stored.id IS NULL, last
     FROM unnest($2::int4[], $3::int8[]) n(id, last) LEFT JOIN unnest($4::int4[]) stored(id) USING (id)
     ON CONFLICT (copy_id, series_id) DO UPDATE SET last_t = excluded.last_t RETURNING series_id, own`,
    [id, places.map((place) => place!.id), [...lasts], stored.map((one) => one.id)],
  );
  return new Set(rows.filter(({ own }) => own).map((row) => row.series_id));
}

export async function copyPage(
  staged: StagedImport,
  id: number,
  page: CopyPage,
  placed: PlacedBatch,
): Promise<CopyProgress> {
  await staged.add(placed);
  const { batch } = placed;
  const facts = batch.series.map((key) => ({ key, unit: page.unit }));
  return staged.publishAfter(facts, async (tx) => {
    const next = await tx.query(
      'SELECT FROM copies WHERE id = $1 AND last_id IS NOT DISTINCT FROM $2 FOR UPDATE',
      [id, page.after],
    );
    if (next.length === 0) {
      throw new InputError(
        'Another run has copied these rows meanwhile. Run it again.',
        'conflict',
      );
    }
    const stored = await staged.storedSeries(tx);
    const own = await noteSeries(tx, id, placed, stored);
    const guarded = page.overwrite ? [] : stored.filter((series) => !own.has(series.id));
    staged.refuseUnits(guarded, facts, 'the mapping', 'tags or another metric');
    const changes = new Changes();
    let repeated = batch.length - staged.readings;
    await staged.findOverlaps(tx, stored, (series, t, before, after) => {
      repeated++;
      if (!page.overwrite && !own.has(series.id)) changes.note(series, t, before, after);
    });
    changes.refuseAny('table', 'tags in the mapping');
    const [progress] = await tx.query<CopyProgress>(
      `UPDATE copies SET last_id = $2, rows = rows + $3 + $4, unmapped = unmapped + $4, repeated = repeated + $5
       WHERE id = $1 RETURNING ${PROGRESS}`,
      [id, page.lastId, batch.length, page.unmapped, repeated],
    );
    return progress;
  });
}

export async function checkCopy(db: Database, id: number): Promise<CopyCheck | undefined> {
  const partitions = await db.query<{ partition: number }>(
    'SELECT DISTINCT partition FROM copied_series JOIN series ON id = series_id WHERE copy_id = $1',
    [id],
  );
  await packAll(
    db,
    partitions.map(({ partition }) => partition),
  );
  const [check] = await db.query<CopyCheck>(
    `SELECT ${PROGRESS}, (SELECT count(*) FROM copied_series WHERE copy_id = $1) AS series,
       (SELECT coalesce(sum(count), 0) FROM copied_series JOIN blocks USING (series_id)
        WHERE copy_id = $1 AND died IS NULL) AS stored
     FROM copies WHERE id = $1`,
    [id],
  );
  return check;
}
