import type { Flag, Tags } from '#domain';
import { type Sql, chunks, rowSet } from '../sql.js';

/** On one series, or on every series that has these tags, now or later. */
export type NewFlag = Flag &
  ({ seriesId: number; tags?: never } | { tags: Tags; seriesId?: never });

const FLAGS_PER_STATEMENT = 20_000;

const NEW_FLAGS = rowSet('n', {
  series_id: 'int4',
  tags: 'jsonb',
  from_t: 'int8',
  to_t: 'int8',
  flag: 'text',
  rejects: 'bool',
});

/**
 * A series' flag that starts where the same one already does only extends it, so importing a file
 * again adds nothing. Returns the ids of the flags on tags, in order.
 */
export async function addFlags(tx: Sql, flags: NewFlag[]): Promise<number[]> {
  const ids: number[] = [];
  for (const chunk of chunks(flags, FLAGS_PER_STATEMENT)) {
    const rows = chunk.map(({ seriesId, tags, from, to, flag, rejects }) => ({
      series_id: seriesId,
      tags: tags && JSON.stringify(tags),
      from_t: from,
      to_t: to,
      flag,
      rejects,
    }));
    // The order rules out deadlocks.
    const added = await tx.query<{ id: number }>(
      `WITH added AS (
         INSERT INTO flags AS f (${NEW_FLAGS.names})
         SELECT DISTINCT ON (CASE WHEN tags IS NOT NULL THEN nth END, series_id, from_t, flag) ${NEW_FLAGS.names}
         FROM ${NEW_FLAGS.from}
         ORDER BY CASE WHEN tags IS NOT NULL THEN nth END, series_id, from_t, flag, to_t DESC
         ON CONFLICT (series_id, from_t, flag) DO UPDATE
           SET to_t = greatest(f.to_t, excluded.to_t), rejects = excluded.rejects
           WHERE f.to_t < excluded.to_t OR f.rejects <> excluded.rejects
         RETURNING id, tags
       )
       SELECT id FROM added WHERE tags IS NOT NULL ORDER BY id`,
      NEW_FLAGS.values(rows),
    );
    for (const { id } of added) ids.push(id);
  }
  return ids;
}

/** Cuts a flag short. One that has not begun by then covers nothing. */
export async function endFlag(tx: Sql, id: number, to: number): Promise<void> {
  await tx.query('UPDATE flags SET to_t = greatest(from_t, least(to_t, $2)) WHERE id = $1', [
    id,
    to,
  ]);
}

const CLEARED = rowSet('c', { id: 'int4', start: 'int8', stop: 'int8' });

/** Takes series' own flags off readings that are replaced or deleted. Give each series once. */
export async function clearFlags(
  tx: Sql,
  ranges: { seriesId: number; from: number; to: number }[],
): Promise<void> {
  const outside = await tx.query<NewFlag>(
    `WITH gone AS (
       DELETE FROM flags f USING ${CLEARED.from}
       WHERE series_id = c.id AND from_t < stop AND to_t > start RETURNING f.*, start, stop
     )
     SELECT series_id AS "seriesId", flag, rejects, part.* FROM gone,
       LATERAL (VALUES (from_t, start), (stop, to_t)) part("from", "to") WHERE "from" < "to"`,
    CLEARED.values(
      ranges.map(({ seriesId, from, to }) => ({ id: seriesId, start: from, stop: to })),
    ),
  );
  await addFlags(tx, outside);
}
