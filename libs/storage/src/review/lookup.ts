// What review says of series, for those who read them.
import {
  type Decision,
  type Fill,
  type Flag,
  type Readings,
  type SeriesRange,
  type SeriesReview,
  type Tagged,
  type TimeRange,
  MIN_TIME,
  coveringEach,
  overlaps,
  reachOf,
  rejectedSpans,
  seriesReview,
} from '#domain';
import { readRanges } from '../read.js';
import { type Sql, rowSet } from '../sql.js';

const WANTED = rowSet('w', { id: 'int4', start: 'int8', stop: 'int8' });
const FLAG = 'from_t AS "from", to_t AS "to", flag, rejects';
const NOW = Number.MAX_SAFE_INTEGER;

const wanted = (ranges: SeriesRange[]) =>
  WANTED.values(ranges.map(({ series, from, to }) => ({ id: series.id, start: from, stop: to })));

/** History reaches back by a count of readings, which could be any time. */
const withHistory = (range: SeriesRange) => (range.history ? { ...range, from: MIN_TIME } : range);

function byRange<Row>(ranges: SeriesRange[], rows: (Row & { nth: number })[]): Row[][] {
  const lists = ranges.map((): Row[] => []);
  for (const row of rows) lists[row.nth - 1].push(row);
  return lists;
}

async function decisionsOn(db: Sql, ranges: SeriesRange[], asOf: number): Promise<Decision[][]> {
  const rows = await db.query<Decision & { nth: number }>(
    `SELECT nth, action, from_t AS "from", to_t AS "to", step,
       start_offset AS "startOffset", end_offset AS "endOffset"
     FROM ${WANTED.from} JOIN reviewed_series ON series_id = w.id JOIN reviews r ON r.id = review_id
     WHERE to_t > start AND from_t < stop
       AND created_at <= ${WANTED.param(1)} AND (undone_at IS NULL OR undone_at > ${WANTED.param(1)})
     ORDER BY r.id`,
    [...wanted(ranges), asOf],
  );
  return byRange<Decision>(ranges, rows);
}

async function flagsOn(db: Sql, ranges: SeriesRange[], asOf: number): Promise<Flag[][]> {
  const own = await db.query<Flag & { nth: number }>(
    `SELECT nth, f.* FROM ${WANTED.from}, LATERAL (
       SELECT ${FLAG} FROM flags
       WHERE series_id = w.id AND from_t < stop AND to_t > start AND created_at <= ${WANTED.param(1)} OFFSET 0) f`,
    [...wanted(ranges), asOf],
  );
  const onTags = await db.query<Flag & Tagged>(
    `SELECT tags, ${FLAG} FROM flags WHERE tags IS NOT NULL AND to_t > $1 AND created_at <= $2`,
    [ranges.reduce((t, { from }) => Math.min(t, from), NOW), asOf],
  );
  const shared = coveringEach(
    onTags,
    ranges.map(({ series }) => [series]),
  );
  return byRange<Flag>(ranges, own).map((flags, i) =>
    flags.concat(shared[i].filter((flag) => overlaps(flag, ranges[i]))),
  );
}

/** For each range, the spans whose readings are rejected, as things stood at `asOf`. */
export async function rejectedOf(
  db: Sql,
  asked: SeriesRange[],
  asOf = NOW,
): Promise<TimeRange[][]> {
  const ranges = asked.map(withHistory);
  const decisions = await decisionsOn(db, ranges, asOf);
  const flags = await flagsOn(db, ranges, asOf);
  return ranges.map((_, i) => rejectedSpans(flags[i], decisions[i]));
}

/** For each range, its flags and corrections, as things stood at `asOf`. They hold only inside it. */
export async function reviewsOf(
  db: Sql,
  asked: SeriesRange[],
  asOf = NOW,
): Promise<SeriesReview[]> {
  let ranges = asked.map(withHistory);
  let decisions = await decisionsOn(db, ranges, asOf);
  const fills = decisions.map((own) => own.filter((decision) => decision.action === 'fill'));
  const around = new Map<Fill, Readings>();
  if (fills.some((own) => own.length > 0)) {
    // A fill depends on readings that may lie outside the range, and on what was decided of those.
    ranges = ranges.map((range, i) =>
      fills[i].map(reachOf).reduce<SeriesRange>(
        (all, { from, to }) => ({
          ...all,
          from: Math.min(all.from, from),
          to: Math.max(all.to, to),
        }),
        range,
      ),
    );
    decisions = await decisionsOn(db, ranges, asOf);
    const needed = decisions.flatMap((own, i) =>
      own.flatMap((fill) =>
        fill.action === 'fill' && overlaps(fill, withHistory(asked[i]))
          ? [{ fill, series: ranges[i].series, ...reachOf(fill) }]
          : [],
      ),
    );
    for await (const { readings } of readRanges(db, needed))
      around.set(needed[around.size].fill, { t: readings.t.slice(), v: readings.v.slice() });
  }
  const flags = await flagsOn(db, ranges, asOf);
  return ranges.map((_, i) => seriesReview(flags[i], decisions[i], around));
}
