// The names in use, for pickers.
import type { Sql } from '../sql.js';

export type NameKind = 'metric' | 'tagName' | 'tagValue';

const NAMES: Record<NameKind, string> = {
  metric: 'LATERAL (VALUES (metric)) names(name)',
  tagName: 'jsonb_object_keys(tags) name',
  tagValue: 'jsonb_each_text(tags) pair(tag, name)',
};

/** In the order of their code points. */
export async function namesStartingWith(
  db: Sql,
  kind: NameKind,
  prefix: string,
  limit: number,
): Promise<string[]> {
  const rows = await db.query<{ name: string }>(
    `SELECT DISTINCT name COLLATE "C" AS name FROM known_series, ${NAMES[kind]}
     WHERE starts_with(name, $1) ORDER BY 1 LIMIT $2`,
    [prefix, limit],
  );
  return rows.map(({ name }) => name);
}
