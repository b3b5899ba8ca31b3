// Fetches ranges' blocks a page at a time, each in the smallest form that will do.
import { type Grid, MIN_TIME, type SeriesRange, type TimeRange, bucketStart } from '#domain';
import type { BinarySelect } from '../binary-rows.js';
import { OVERLAPPING } from '../blocks/blocks.js';
import { type Sql, rowSet } from '../sql.js';

const BLOCKS_PER_PAGE = 256;
/** With fewer of an outline's buckets to each that is asked for, too many are cut for it to help. */
const GRAINS_PER_STEP = 4;

export interface WantedRange extends SeriesRange {
  /** Blocks that reach into this are needed reading by reading. */
  exact: TimeRange;
}

/** With neither readings nor an outline, the block lies in one bucket. With both, the grid cuts through its outline. */
export interface PagedBlock {
  /** Its range's position in the list. */
  index: number;
  first: number;
  last: number;
  count: number;
  sum: number;
  min: number;
  max: number;
  grain: number | null;
  outline: Buffer | null;
  times: Buffer | null;
  vals: Buffer | null;
}

const RANGES = rowSet('r', { id: 'int4', low: 'int8', high: 'int8', start: 'int8', stop: 'int8' });
const [SKIPPED, STEP, ORIGIN] = [1, 2, 3].map((n) => `${RANGES.param(n)}::int8`);

const PAGE: BinarySelect<PagedBlock> = {
  text: `
  SELECT (r.nth - 1 + ${SKIPPED})::int, first_t, last_t, count, sum, min, max, grain,
    CASE WHEN form IN ('outline', 'both') THEN outline END,
    CASE WHEN form IN ('readings', 'both') THEN times END,
    CASE WHEN form IN ('readings', 'both') THEN vals END
  FROM ${RANGES.from}, LATERAL (
    SELECT *, CASE
      WHEN ${STEP} IS NULL OR first_t < low OR last_t >= high OR (last_t >= start AND first_t < stop) THEN 'readings'
      WHEN (first_t - ${ORIGIN}) / ${STEP} = (last_t - ${ORIGIN}) / ${STEP} THEN 'summary'
      WHEN ${STEP} % grain = 0 AND ${ORIGIN} % grain = 0 THEN 'outline'
      WHEN ${STEP} / grain >= ${GRAINS_PER_STEP} THEN 'both'
      ELSE 'readings' END AS form
    FROM blocks WHERE ${OVERLAPPING} ORDER BY last_t LIMIT ${BLOCKS_PER_PAGE}
  ) b ORDER BY r.nth, b.last_t LIMIT ${BLOCKS_PER_PAGE}`,
  columns: {
    index: 'int4',
    first: 'int8',
    last: 'int8',
    count: 'int4',
    sum: 'float8',
    min: 'float8',
    max: 'float8',
    grain: 'int4',
    outline: 'bytea',
    times: 'bytea',
    vals: 'bytea',
  },
};

/**
 * Each page goes on from the time where the last one ended, so blocks may be merged in between.
 * A page's first block may thus begin earlier, and then comes as readings.
 */
export async function* blockPages(
  db: Sql,
  ranges: WantedRange[],
  grid?: Grid,
): AsyncGenerator<PagedBlock[]> {
  const fetch = (index: number, resumeAt: number) => {
    const rest = ranges.slice(index).map(({ series, from, to, exact }, i) => ({
      id: series.id,
      low: i === 0 ? resumeAt : from,
      high: to,
      start: exact.from,
      stop: exact.to,
    }));
    // SQL's division rounds towards zero, so it counts from before every reading.
    const origin = grid && bucketStart(grid, MIN_TIME);
    const page = db.copy(PAGE, [...RANGES.values(rest), index, grid?.step, origin]);
    // A reader that stops early never awaits the page that was fetched ahead.
    page.catch(() => {});
    return page;
  };
  for (let next: Promise<PagedBlock[]> | undefined = fetch(0, ranges[0].from); next;) {
    const page: PagedBlock[] = await next;
    const end = page.at(BLOCKS_PER_PAGE - 1);
    next = end && fetch(end.index, end.last + 1);
    yield page;
  }
}
