import { createHash } from 'node:crypto';
import {
  LIMITS,
  SECOND,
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
import { type Sql, byteaArray, chunks, rowSet } from './sql.js';

const sha256 = (text: string) => createHash('sha256').update(text).digest();

interface Known extends Placement {
  field: string | null;
  live: boolean;
}

/** A series made by another protocol belongs to the first Influx field that writes to it. */
const isLacking = (series: Known | undefined, { field }: SeriesKey, live: boolean) =>
  !series || (field !== undefined && !series.field) || (live && !series.live);

const NEW_SERIES = rowSet('n', {
  key_hash: 'bytea',
  partition: 'int2',
  metric: 'text',
  tags: 'jsonb',
  source: 'text',
  field: 'text',
  live: 'bool',
});

/** Undefined unless every name has been placed before. */
function notedPlaces(names: SeriesKey[]): Placement[] | undefined {
  // oxlint-disable-next-line unicorn/no-new-array -- Array.from is several times slower.
  const places = new Array<Placement>(names.length);
  for (let i = 0; i < names.length; i++) {
    const { place } = names[i];
    if (place === undefined) return undefined;
    places[i] = place;
  }
  return places;
}

/** Counting series is slow, and is done only near their limit. */
const RECOUNT_MS = 5 * SECOND;

/** Gives names their ids, creating the series that are new. */
export class SeriesRegistry {
  private known = new Map<string, Known>();
  private size = 0;
  private counted = { at: -Infinity, room: 0 };

  constructor(
    private readonly db: Sql,
    private readonly sourceTags: readonly string[],
    private readonly maxSeries = Infinity,
  ) {}

  /** A refused name gets no place, and `refuse` is told why. `live` is false for an import. */
  async place(
    names: SeriesKey[],
    live: boolean,
    refuse?: (index: number, cause: string) => void,
  ): Promise<(Placement | undefined)[]> {
    const noted = notedPlaces(names);
    if (noted) return noted;

    if (this.size > LIMITS.nameBytesPerWrite) {
      this.known = new Map();
      this.size = 0;
    }
    const { known } = this;
    let found = names.map(({ key }) => known.get(key));
    const unknown = names.filter((name, i) => isLacking(found[i], name, live));
    if (unknown.length > 0) {
      const distinct = new Map<string, SeriesKey>();
      for (const name of unknown) if (!distinct.get(name.key)?.field) distinct.set(name.key, name);
      for (const chunk of chunks([...distinct.values()], 5000))
        await this.register(chunk, live, known);
      found = names.map(({ key }) => known.get(key));
    }
    return found.map((series, i) => {
      const { field, metric } = names[i];
      if (series && (!field || field === series.field))
        return live ? (names[i].place = series) : series;
      refuse?.(
        i,
        series
          ? `field ${quote(field!)} would be stored as metric ${quote(metric)}, which field ` +
              `${quote(series.field ?? '')} of another measurement already uses with these tags`
          : `it would make a new series of ${quote(metric)}, but the limit of ${this.maxSeries} is reached. ` +
              'Delete series, or raise STILLWELL_MAX_SERIES',
      );
      return undefined;
    });
  }

  /** How many of so many new series may be made. Writers at work together can pass the limit a little. */
  private async admit(wanted: number): Promise<number> {
    if (wanted === 0 || this.maxSeries === Infinity) return wanted;
    const [{ newest }] = await this.db.query<{ newest: number }>(
      'SELECT coalesce(max(id), 0) AS newest FROM series',
    );
    if (newest + wanted <= this.maxSeries) return wanted;
    if (performance.now() - this.counted.at > RECOUNT_MS) {
      const [{ count }] = await this.db.query<{ count: number }>(
        'SELECT (SELECT count(*) FROM series) - (SELECT count(*) FROM deleted_series) AS count',
      );
      this.counted = { at: performance.now(), room: Math.max(this.maxSeries - count, 0) };
    }
    const admitted = Math.min(wanted, this.counted.room);
    this.counted.room -= admitted;
    return admitted;
  }

  private async register(
    names: SeriesKey[],
    live: boolean,
    known: Map<string, Known>,
  ): Promise<void> {
    const hashed = names.map((name) => ({ name, key_hash: sha256(name.key) }));
    const lookUp = async (some: typeof hashed) => {
      const rows = await this.db.query<Known & { nth: number }>(
        `SELECT nth::int, s.* FROM unnest($1::bytea[]) WITH ORDINALITY n(key_hash, nth),
           LATERAL (SELECT id, partition, field, live FROM series WHERE key_hash = n.key_hash OFFSET 0) s`,
        [byteaArray(some.map(({ key_hash }) => key_hash))],
      );
      for (const { nth, id, partition, field, live } of rows) {
        const { name } = some[nth - 1];
        known.set(name.key, { id, partition, field, live });
        this.size += bytesOf(name);
      }
    };
    // Looking first spares ids, which a conflict would use up.
    await lookUp(hashed);
    const lacking = hashed.filter(({ name }) => isLacking(known.get(name.key), name, live));
    let room = await this.admit(lacking.filter(({ name }) => !known.has(name.key)).length);
    const admitted = lacking.filter(({ name }) => known.has(name.key) || room-- > 0);
    if (admitted.length === 0) return;

    const rows = admitted.map(({ name: { metric, tags, field }, key_hash }) => {
      const source = sourceOf(tags, this.sourceTags);
      const partition = sha256(source)[0] % PARTITIONS;
      return { key_hash, partition, metric, tags: JSON.stringify(tags), source, field, live };
    });
    // The order rules out deadlocks.
    await this.db.query(
      `INSERT INTO series AS s (${NEW_SERIES.names})
       SELECT ${NEW_SERIES.names} FROM ${NEW_SERIES.from} ORDER BY key_hash
       ON CONFLICT (key_hash) DO UPDATE SET field = coalesce(s.field, excluded.field), live = s.live OR excluded.live`,
      NEW_SERIES.values(rows),
    );
    await lookUp(admitted);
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
