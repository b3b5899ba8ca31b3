// Reads see blocks and the unpacked log as one.
import {
  MIN_TIME,
  type Readings,
  type Series,
  type SeriesRange,
  allocateReadings,
  concatReadings,
  firstAtOrAfter,
  mergeReadings,
  sliceReadings,
} from '#domain';
import { decodeBlock, fetchBlocks } from './blocks/blocks.js';
import { type EntryData, decodeEntry } from './log/entries.js';
import { readingsAt, regroup } from './log/grouping.js';
import { type Sql, chunks } from './sql.js';

const SERIES_PER_FETCH = 200;
/** Up to this many series, it pays to have Postgres search each log entry for them. */
const FEW_SERIES = 32;
const NOTHING = allocateReadings(0);

async function readUnpacked(db: Sql, ranges: SeriesRange[]): Promise<Map<number, Readings>> {
  const ids = new Set(ranges.map(({ series }) => series.id));
  const rows = await db.query<EntryData>(
    `SELECT count, series_ids, starts, times, vals FROM unpacked_log
     WHERE partition = ANY($1) AND last_t >= $2 AND first_t < $3 AND ($4::int4[] IS NULL OR EXISTS (
       SELECT FROM unnest($4::int4[]) id WHERE position(encode_series_id(id) IN series_ids) > 0))
     ORDER BY seq`,
    [
      [...new Set(ranges.map(({ series }) => series.partition))],
      ranges.reduce((min, { from, history }) => Math.min(min, history ? MIN_TIME : from), Infinity),
      ranges.reduce((max, { to }) => Math.max(max, to), -Infinity),
      ids.size <= FEW_SERIES ? [...ids] : null,
    ],
  );
  const grouped = regroup(rows.map((row) => regroup([decodeEntry(row)], ids)));
  return new Map(grouped.ids.map((id, i) => [id, readingsAt(grouped, i)]));
}

/** Each range's readings, in the order asked for, with every write acknowledged before the call. */
export async function* readRanges(
  db: Sql,
  ranges: SeriesRange[],
): AsyncGenerator<{ series: Series; readings: Readings }> {
  if (ranges.length === 0) return;
  // The log comes first: what is packed in between is then seen twice, rather than missed.
  const unpacked = await readUnpacked(db, ranges);
  for (const chunk of chunks(ranges, SERIES_PER_FETCH)) {
    const blocks = await fetchBlocks(db, chunk);
    for (const [i, { series, from, to, history = 0 }] of chunk.entries()) {
      const packed = concatReadings(blocks[i].map(decodeBlock));
      const all = mergeReadings(packed, unpacked.get(series.id) ?? NOTHING);
      const start = Math.max(firstAtOrAfter(all.t, from) - history, 0);
      yield { series, readings: sliceReadings(all, start, firstAtOrAfter(all.t, to)) };
    }
  }
}

/** About how many packed readings these series have in a range, without decoding any. */
export async function estimateReadings(
  db: Sql,
  ids: number[],
  from: number,
  to: number,
): Promise<number> {
  const [{ readings }] = await db.query<{ readings: number }>(
    `SELECT coalesce(sum(b.count * (least(last_t + 1, $3) - greatest(first_t, $2))::float8
       / (last_t + 1 - first_t)), 0) AS readings
     FROM unnest($1::int4[]) id, LATERAL (
       SELECT count, first_t, last_t FROM blocks
       WHERE series_id = id AND last_t >= $2 AND first_t < $3 AND died IS NULL OFFSET 0) b`,
    [ids, from, to],
  );
  return Math.round(readings);
}
