// Finds the tags for each identity of a table.
import { type Tags, formatSeries, keyOf, quote } from '#domain';
import type { OldDatabase } from './database.js';
import type { Lookup, TableMapping } from './mapping.js';

/** Undefined for an identity that the lookup lacks. */
export type TagsOf = (identity: string) => Tags | undefined;

async function readLookup(db: OldDatabase, lookup: Lookup): Promise<Map<string, Tags>> {
  if ('values' in lookup) return new Map(Object.entries(lookup.values));
  const { columns, rows } = await db.query(
    'query' in lookup
      ? lookup.query
      : `SELECT ${[lookup.key, ...Object.values(lookup.tags)].map(db.name).join(', ')} FROM ${db.name(lookup.table)}`,
  );
  const names =
    'query' in lookup ? columns.slice(1).map(({ name }) => name) : Object.keys(lookup.tags);
  const all = new Map<string, Tags>();
  for (const [key, ...cells] of rows) {
    const pairs = names.map((name, at) => [name, String(cells[at] ?? '').trim()] as const);
    const tags = Object.fromEntries(pairs.filter(([, value]) => value !== ''));
    if (key === null || Object.keys(tags).length === 0) continue;
    const earlier = all.get(String(key));
    if (earlier && keyOf({ metric: '', tags: earlier }) !== keyOf({ metric: '', tags })) {
      throw new Error(
        `the lookup gives identity ${quote(String(key))} both ${JSON.stringify(earlier)} and ${JSON.stringify(tags)}`,
      );
    }
    all.set(String(key), tags);
  }
  return all;
}

/** Two sensors with the same tags would overwrite each other's readings. */
async function refuseMerges(
  db: OldDatabase,
  table: TableMapping,
  identity: string,
  known: string[],
  tagsOf: TagsOf,
) {
  const groups = new Map<string, string[]>();
  const nameOf = (key: string) => formatSeries({ metric: table.metric, tags: tagsOf(key)! });
  for (const key of known) {
    if (groups.has(nameOf(key))) groups.get(nameOf(key))!.push(key);
    else groups.set(nameOf(key), [key]);
  }
  const alike = [...groups.values()].filter((keys) => keys.length > 1);
  if (alike.length === 0) return;
  // A room's thermometer and hygrometer have the same tags, but are in different tables.
  const { rows } = await db.query(
    `SELECT DISTINCT ${db.name(identity)} FROM ${db.name(table.table)}`,
  );
  const used = new Set(rows.map(([key]) => String(key)));
  const [one, other] =
    alike.map((keys) => keys.filter((key) => used.has(key))).find((keys) => keys.length > 1) ?? [];
  if (other === undefined) return;
  throw new Error(
    `identities ${quote(one)} and ${quote(other)} would both be stored as ${nameOf(one)}. ` +
      "Add a tag that tells them apart, such as the lookup's key.",
  );
}

export async function loadIdentities(db: OldDatabase, table: TableMapping): Promise<TagsOf> {
  const { lookup, tags, columns } = table;
  if (columns.identity === null) return () => tags;
  if (!lookup) return (identity) => (identity === '' ? undefined : { ...tags, identity });
  const all = await readLookup(db, lookup);
  const tagsOf: TagsOf = (identity) =>
    all.has(identity) ? { ...tags, ...all.get(identity) } : undefined;
  await refuseMerges(db, table, columns.identity, [...all.keys()], tagsOf);
  return tagsOf;
}
