// Series and the names in use, for pickers. Postgres counts and sorts, and sends only a page.
import type { NamesAnswer, Selection, Series } from '#domain';
import { SERIES_COLUMNS } from '../series.js';
import type { Sql } from '../sql.js';
import { selected } from './selected.js';

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** A pattern for the text in any letter case. The database's own locale may know only ASCII. */
const anyCase = (text: string) =>
  Array.from(text, (char) => {
    const forms = new Set([char, char.toLowerCase(), char.toUpperCase()]);
    return `(?:${[...forms].map(escaped).join('|')})`;
  }).join('');

export const wordPatterns = (q?: string) => q?.match(/\S+/g)?.map(anyCase);

/** Each word of `q` must occur in the metric or in some `name=value`. */
export async function searchSeries(
  db: Sql,
  selection: Selection,
  { q, limit, offset }: { q?: string; limit: number; offset: number },
): Promise<{ total: number; page: Series[] }> {
  const { rows, values } = selected(selection);
  // The tags' JSON is much quicker to make, and will do unless its punctuation is searched for.
  const pairs = /["\\{}:,\p{Cc}]/u.test(q ?? '')
    ? `(SELECT string_agg(key || '=' || value, ' ') FROM jsonb_each_text(tags))`
    : `replace(tags::text, '": "', '=')`;
  const [found] = await db.query<{ total: number; page: Series[] }>(
    `WITH matching AS (
       SELECT ${SERIES_COLUMNS} FROM ${rows} AND ($4::text[] IS NULL OR concat_ws(' ', metric, ${pairs}) ~ ALL ($4))
     )
     SELECT (SELECT count(*) FROM matching) AS total, coalesce(json_agg(page), '[]') AS page FROM (
       SELECT * FROM matching ORDER BY metric COLLATE "C", tags::text COLLATE "C" LIMIT $5 OFFSET $6) page`,
    [...values, wordPatterns(q), limit, offset],
  );
  return found;
}

/** Each series' names, with the tag that they belong to. */
const NAMES = {
  metric: 'LATERAL (VALUES (NULL, metric))',
  tagName: 'LATERAL (SELECT NULL, jsonb_object_keys(tags))',
  tagValue: 'jsonb_each_text(tags)',
};

/** In the order of their code points. `q` may occur anywhere in a name, in any letter case. */
export async function findNames(
  db: Sql,
  kind: keyof typeof NAMES,
  selection: Selection,
  { ofTag, prefix = '', q, limit }: { ofTag?: string; prefix?: string; q?: string; limit: number },
): Promise<NamesAnswer> {
  const { rows, values } = selected(selection);
  const found = await db.query<NamesAnswer['names'][number] & { total: number }>(
    `SELECT name, count(*) AS series, count(*) OVER () AS total
     FROM (SELECT metric, tags FROM ${rows}) s, ${NAMES[kind]} names(tag, name)
     WHERE ($4::text IS NULL OR tag = $4) AND starts_with(name, $5) AND ($6::text IS NULL OR name ~ $6)
     GROUP BY name ORDER BY name COLLATE "C" LIMIT $7`,
    [...values, ofTag, prefix, q && anyCase(q), limit],
  );
  return {
    total: found[0]?.total ?? 0,
    names: found.map(({ name, series }) => ({ name, series })),
  };
}
