// Remembers which series gained readings, for automatic runs.
import { decodeColumn, encodeColumn } from '../codec/column.js';
import { decodeSeriesIds, encodeSeriesIds } from '../codec/series-ids.js';
import type { Sql } from '../sql.js';

/** The times of a series' first and last new reading. */
export interface FreshSpan {
  id: number;
  first: number;
  last: number;
}

export async function noteFresh(tx: Sql, spans: FreshSpan[]): Promise<void> {
  await tx.query(
    'INSERT INTO fresh_readings (series_ids, first_times, last_times) VALUES ($1, $2, $3)',
    [
      encodeSeriesIds(spans.map(({ id }) => id)),
      encodeColumn(new Float64Array(spans.map(({ first }) => first))),
      encodeColumn(new Float64Array(spans.map(({ last }) => last))),
    ],
  );
}

/** Everything noted since the last call, as one span a series. */
export async function takeFresh(tx: Sql): Promise<FreshSpan[]> {
  const rows = await tx.query<Record<'series_ids' | 'first_times' | 'last_times', Buffer>>(
    'DELETE FROM fresh_readings RETURNING series_ids, first_times, last_times',
  );
  const spans = new Map<number, FreshSpan>();
  for (const row of rows) {
    const ids = decodeSeriesIds(row.series_ids);
    const firsts = decodeColumn(row.first_times, ids.length);
    const lasts = decodeColumn(row.last_times, ids.length);
    ids.forEach((id, i) => {
      const { first = Infinity, last = -Infinity } = spans.get(id) ?? {};
      spans.set(id, { id, first: Math.min(first, firsts[i]), last: Math.max(last, lasts[i]) });
    });
  }
  return [...spans.values()];
}
