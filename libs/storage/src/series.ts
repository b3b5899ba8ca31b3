import { createHash } from 'node:crypto';
import {
  LIMITS,
  bytesOf,
  keyOf,
  type Selection,
  type Series,
  type SeriesKey,
  quote,
  sourceOf,
} from '#domain';
import { PARTITIONS, type Placement } from './log/entries.js';
import { Pacer } from './query/pacer.js';
import { selected } from './query/selected.js';
import { type Sql, chunks, rowSet } from './sql.js';

const sha256 = (text: string) => createHash('sha256').update(text).digest();

interface Known extends Placement {
  field: string | null;
  live: boolean;
}

const NEW_SERIES = rowSet('n', {
  key_hash: 'bytea',
  partition: 'int2',
  metric: 'text',
  tags: 'jsonb',
  source: 'text',
  field: 'text',
  live: 'bool',
});

/** Gives names their ids, creating the series that are new. */
export class SeriesRegistry {
  private known = new Map<string, Known>();
  private size = 0;

  constructor(
    private readonly db: Sql,
    private readonly sourceTags: readonly string[],
  ) {}

  /** A refused name gets no place, and `refuse` is told why. `live` is false for an import. */
  async place(
    names: SeriesKey[],
    live: boolean,
    refuse?: (index: number, cause: string) => void,
  ): Promise<(Placement | undefined)[]> {
    const noted = names.map(({ place }) => place);
    if (!noted.includes(undefined)) return noted;

    if (this.size > LIMITS.nameBytesPerWrite) {
      this.known = new Map();
      this.size = 0;
    }
    const { known } = this;
    let found = names.map(({ key }) => known.get(key));
    // A series made by another protocol belongs to the first Influx field that writes to it.
    const unknown = names.filter(
      ({ field }, i) => !found[i] || (field && !found[i].field) || (live && !found[i].live),
    );
    if (unknown.length > 0) {
      const distinct = new Map<string, SeriesKey>();
      for (const name of unknown) if (!distinct.get(name.key)?.field) distinct.set(name.key, name);
      for (const chunk of chunks([...distinct.values()], 5000))
        await this.register(chunk, live, known);
      found = names.map(({ key }) => known.get(key));
    }
    return found.map((series, i) => {
      const { field, metric } = names[i];
      if (!field || field === series?.field) return live ? (names[i].place = series) : series;
      refuse?.(
        i,
        `field ${quote(field)} would be stored as metric ${quote(metric)}, which field ` +
          `${quote(series?.field ?? '')} of another measurement already uses with these tags`,
      );
      return undefined;
    });
  }

  private async register(
    names: SeriesKey[],
    live: boolean,
    known: Map<string, Known>,
  ): Promise<void> {
    const rows = names.map(({ key, metric, tags, field }) => {
      const source = sourceOf(tags, this.sourceTags);
      const partition = sha256(source)[0] % PARTITIONS;
      return {
        key_hash: sha256(key),
        partition,
        metric,
        tags: JSON.stringify(tags),
        source,
        field,
        live,
      };
    });
    // The filter spares ids, which a conflict would use up. The order rules out deadlocks.
    await this.db.query(
      `INSERT INTO series AS s (${NEW_SERIES.names})
       SELECT ${NEW_SERIES.names} FROM ${NEW_SERIES.from}
       WHERE NOT EXISTS (
         SELECT FROM series WHERE key_hash = n.key_hash AND (field IS NOT NULL OR n.field IS NULL)
           AND (live OR NOT n.live) OFFSET 0)
       ORDER BY key_hash
       ON CONFLICT (key_hash) DO UPDATE SET field = coalesce(s.field, excluded.field), live = s.live OR excluded.live`,
      NEW_SERIES.values(rows),
    );
    const stored = await this.db.query<Known>(
      `SELECT s.* FROM unnest($1::bytea[]) WITH ORDINALITY n(key_hash, nth),
         LATERAL (SELECT id, partition, field, live FROM series WHERE key_hash = n.key_hash OFFSET 0) s
       ORDER BY nth`,
      [rows.map((row) => row.key_hash)],
    );
    stored.forEach((series, i) => {
      known.set(names[i].key, series);
      this.size += bytesOf(names[i]);
    });
  }
}

export const SERIES_COLUMNS = 'id, partition, metric, tags, source, unit';

async function inKeyOrder(found: Series[]): Promise<Series[]> {
  const keyed: { series: Series; key: string }[] = [];
  await new Pacer().forEach(found, (series) => keyed.push({ series, key: keyOf(series) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ series }) => series);
}

/** In the order of their keys, which is the same in every store. */
export async function findSeries(db: Sql, selection: Selection): Promise<Series[]> {
  const { rows, values } = selected(selection);
  return inKeyOrder(await db.query<Series>(`SELECT ${SERIES_COLUMNS} FROM ${rows}`, values));
}

/** As `findSeries`, but more than `limit` are only counted. */
export async function findFewSeries(
  db: Sql,
  selection: Selection,
  limit: number,
): Promise<{ total: number; series?: Series[] }> {
  const { rows, values } = selected(selection);
  const found = await db.query<Series & { total: number }>(
    `SELECT ${SERIES_COLUMNS}, count(*) OVER () AS total FROM ${rows} LIMIT $4`,
    [...values, limit],
  );
  const total = found[0]?.total ?? 0;
  return { total, series: total > limit ? undefined : await inKeyOrder(found) };
}

export function seriesByIds(db: Sql, ids: number[]): Promise<Series[]> {
  return db.query<Series>(`SELECT ${SERIES_COLUMNS} FROM series WHERE id = ANY($1) ORDER BY id`, [
    ids,
  ]);
}
