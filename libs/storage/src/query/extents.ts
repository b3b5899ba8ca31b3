import type { Extent, SeriesRange } from '#domain';
import { chunks, rowSet } from '../sql.js';
import type { Scanner } from './scanner.js';

const RANGES_AT_ONCE = 1000;
const RANGES = rowSet('r', { id: 'int4', low: 'int8', high: 'int8' });

/** Exactly how many readings each range has, and when the first and the last were taken. */
export async function extentsOf(scanner: Scanner, ranges: SeriesRange[]): Promise<Extent[]> {
  const all: Extent[] = [];
  for (const chunk of chunks(ranges, RANGES_AT_ONCE)) {
    // Postgres counts the blocks that lie wholly inside, and before any unpacked reading.
    const inner = chunk.map(({ series, from, to }) => ({
      id: series.id,
      low: from,
      high: Math.min(to, scanner.unpackedOf(series).t[0] ?? to),
    }));
    const extents = await scanner.db.query<Extent>(
      `SELECT b.* FROM ${RANGES.from}, LATERAL (
         SELECT coalesce(sum(count), 0) AS count, min(first_t) AS first, max(last_t) AS last FROM blocks
         WHERE series_id = id AND died IS NULL AND last_t >= low AND first_t >= low AND last_t < high) b
       ORDER BY nth`,
      RANGES.values(inner),
    );
    const edges = chunk.flatMap((range, i) => {
      const { first, last } = extents[i];
      return [
        { ...range, to: first ?? range.to },
        { ...range, from: last === null ? range.to : last + 1 },
      ];
    });
    for await (const { index, readings } of scanner.pieces(edges)) {
      const { t } = readings;
      if (t.length === 0) continue;
      const extent = extents[index >> 1];
      extent.count += t.length;
      extent.first = Math.min(extent.first ?? Infinity, t[0]);
      extent.last = Math.max(extent.last ?? -Infinity, t[t.length - 1]);
    }
    all.push(...extents);
  }
  return all;
}
