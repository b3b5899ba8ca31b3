// Reads see blocks and the unpacked log as one.
import {
  MIN_TIME,
  NO_READINGS,
  type Readings,
  type Series,
  type SeriesRange,
  concatReadings,
  firstAtOrAfter,
  mergeReadings,
  sliceReadings,
} from '#domain';
import { OVERLAPPING, decodeBlock, fetchBlocks } from './blocks/blocks.js';
import { type EntryData, regroupEntries } from './log/entries.js';
import { type Grouped, readingsAt } from './log/grouping.js';
import { type Sql, chunks } from './sql.js';

const SERIES_PER_FETCH = 200;
/** Up to this many series, it pays to have Postgres search each log entry for them. */
const FEW_SERIES = 32;
const READINGS_PER_PAGE = 1_000_000;

/** The part of a series' readings that a range asks for. */
function cut(readings: Readings, { from, to, history = 0 }: SeriesRange): Readings {
  const start = Math.max(firstAtOrAfter(readings.t, from) - history, 0);
  return sliceReadings(readings, start, firstAtOrAfter(readings.t, to));
}

/** One range that covers both. */
function hull(a: SeriesRange, b: SeriesRange): SeriesRange {
  const history = Math.max(a.history ?? 0, b.history ?? 0);
  return { series: a.series, from: Math.min(a.from, b.from), to: Math.max(a.to, b.to), history };
}

/**
 * A partition's unpacked entries that may concern the ranges, a page at a time. The newest come
 * first: any that are packed meanwhile are then older than all those seen, and are found in blocks.
 */
async function* unpackedPages(
  db: Sql,
  partition: number,
  ranges: SeriesRange[],
): AsyncGenerator<Grouped> {
  const ids = new Set(ranges.map(({ series }) => series.id));
  const { from, to, history } = ranges.reduce(hull);
  for (let before = Number.MAX_SAFE_INTEGER; ;) {
    const rows = await db.query<EntryData & { seq: number; later: number }>(
      `SELECT seq, later, count, series_ids, starts, times, vals FROM (
         SELECT *, sum(count) OVER (ORDER BY seq DESC ROWS UNBOUNDED PRECEDING) - count AS later
         FROM unpacked_log
         WHERE partition = $1 AND seq < $2 AND last_t >= $3 AND first_t < $4 AND ($5::int4[] IS NULL OR EXISTS (
           SELECT FROM unnest($5::int4[]) id WHERE position(encode_series_id(id) IN series_ids) > 0))
       ) l WHERE later < ${READINGS_PER_PAGE} ORDER BY seq`,
      [partition, before, history ? MIN_TIME : from, to, ids.size <= FEW_SERIES ? [...ids] : null],
    );
    if (rows.length === 0) return;
    yield regroupEntries(rows, { wanted: ids });
    if (rows[0].later + rows[0].count < READINGS_PER_PAGE) return;
    before = rows[0].seq;
  }
}

/** By series id. Undefined as soon as there are more than `limit` readings. */
export async function readUnpacked(
  db: Sql,
  ranges: SeriesRange[],
  limit = Infinity,
): Promise<Map<number, Readings> | undefined> {
  const wanted = new Map<number, SeriesRange>();
  for (const range of ranges)
    wanted.set(range.series.id, hull(wanted.get(range.series.id) ?? range, range));
  const found = new Map<number, Readings>();
  let count = 0;
  for (const partition of new Set(ranges.map(({ series }) => series.partition))) {
    const own = [...wanted.values()].filter(({ series }) => series.partition === partition);
    for await (const page of unpackedPages(db, partition, own)) {
      page.ids.forEach((id, i) => {
        const newer = found.get(id) ?? NO_READINGS;
        const all = cut(mergeReadings(readingsAt(page, i), newer), wanted.get(id)!);
        // A copy, so that the page can be freed.
        found.set(id, { t: all.t.slice(), v: all.v.slice() });
        count += all.t.length - newer.t.length;
      });
      if (count > limit) return undefined;
    }
  }
  return found;
}

/** Each range's readings, in the order asked for, with every write acknowledged before the call. */
export async function* readRanges(
  db: Sql,
  ranges: SeriesRange[],
): AsyncGenerator<{ series: Series; readings: Readings }> {
  if (ranges.length === 0) return;
  // The log comes first: what is packed in between is then seen twice, rather than missed.
  const unpacked = (await readUnpacked(db, ranges))!;
  for (const chunk of chunks(ranges, SERIES_PER_FETCH)) {
    const blocks = await fetchBlocks(db, chunk);
    for (const [i, range] of chunk.entries()) {
      const { series } = range;
      const packed = concatReadings(blocks[i].map(decodeBlock));
      yield {
        series,
        readings: cut(mergeReadings(packed, unpacked.get(series.id) ?? NO_READINGS), range),
      };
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
    `SELECT coalesce(sum(b.count * (least(last_t + 1, high) - greatest(first_t, low))::float8
       / (last_t + 1 - first_t)), 0) AS readings
     FROM unnest($1::int4[]) id, (SELECT $2::int8, $3::int8) span(low, high),
       LATERAL (SELECT count, first_t, last_t FROM blocks WHERE ${OVERLAPPING} OFFSET 0) b`,
    [ids, from, to],
  );
  return Math.round(readings);
}
