// Finding and decoding blocks.
import { setImmediate } from 'node:timers/promises';
import type { BlockInfo, Readings, SeriesRange, Snapshot, StoredBlock } from '#domain';
import type { BinarySelect } from '../binary-rows.js';
import { ColumnReader, decodeColumn, encodeColumn } from '../codec/column.js';
import { type Sql, rowSet } from '../sql.js';
import { encodeOutline } from './outline.js';

export const BLOCK_READINGS = 8192;

export const BLOCK_INFO = `b.series_id AS "seriesId", b.first_t AS first, b.last_t AS last, b.born, b.count, b.min, b.max`;

export interface BlockData {
  count: number;
  times: Buffer;
  vals: Buffer;
}

/** The columns of a row of `blocks` that follow from its readings. */
export function encodeBlock({ t, v }: Readings) {
  let min = v[0];
  let max = min;
  let sum = 0;
  for (let i = 0; i < v.length; i++) {
    if (v[i] < min) min = v[i];
    if (v[i] > max) max = v[i];
    sum += v[i];
  }
  const { grain, outline } = encodeOutline({ t, v });
  return {
    first_t: t[0],
    last_t: t[t.length - 1],
    count: t.length,
    min,
    max,
    sum,
    grain,
    outline,
    times: encodeColumn(t),
    vals: encodeColumn(v),
  };
}

export function decodeBlockInto({ count, times, vals }: BlockData, room?: Readings): Readings {
  return { t: decodeColumn(times, count, room?.t), v: decodeColumn(vals, count, room?.v) };
}

export const decodeBlock = (block: BlockData) => decodeBlockInto(block);

const RANGES = rowSet('r', {
  id: 'int4',
  low: 'int8',
  high: 'int8',
  history: 'int4',
  generation: 'int8',
});
const VISIBLE =
  'series_id = r.id AND born <= r.generation AND (died IS NULL OR died > r.generation)';

/** Small blocks merge long before a series has this many, so they hold any history that is asked for. */
const HISTORY_BLOCKS = 200;

const IN_RANGE = `(
  SELECT *, 0 AS later FROM blocks WHERE ${VISIBLE} AND last_t >= r.low AND first_t < r.high
  UNION ALL
  SELECT * FROM (
    SELECT *, sum(count) OVER (ORDER BY last_t DESC ROWS UNBOUNDED PRECEDING) - count AS later
    FROM blocks WHERE r.history > 0 AND ${VISIBLE} AND last_t < r.low
    ORDER BY last_t DESC LIMIT ${HISTORY_BLOCKS}
  ) earlier WHERE later < r.history
  OFFSET 0) b`;

/** Which range a row belongs to, counting from 1. */
type Nth = { nth: number };

const LISTED = ['first_t', 'last_t', 'born', 'count', 'min', 'max'];

/** A range's blocks come as one string of doubles. A row for each takes four times as long. */
const LIST_INFO: BinarySelect<Nth & { listed: Buffer | null }> = {
  text: `SELECT r.nth::int, (
    SELECT string_agg(${LISTED.map((name) => `float8send(b.${name})`).join(' || ')}, '') FROM ${IN_RANGE})
    FROM ${RANGES.from}`,
  columns: { nth: 'int4', listed: 'bytea' },
};

function parseListed(seriesId: number, listed: Buffer): BlockInfo[] {
  const view = new DataView(listed.buffer, listed.byteOffset, listed.length);
  const blocks: BlockInfo[] = [];
  for (let at = 0; at < listed.length; at += 8 * LISTED.length) {
    blocks.push({
      seriesId,
      first: view.getFloat64(at),
      last: view.getFloat64(at + 8),
      born: view.getFloat64(at + 16),
      count: view.getFloat64(at + 24) | 0,
      min: view.getFloat64(at + 32),
      max: view.getFloat64(at + 40),
    });
  }
  return blocks.sort((a, b) => a.last - b.last);
}

const LIST_DATA = `SELECT r.nth::int, b.count, b.times, b.vals FROM ${RANGES.from}, LATERAL ${IN_RANGE}
  ORDER BY r.nth, b.last_t`;

const rangeValues = (ranges: SeriesRange[], generations?: number[]) =>
  RANGES.values(
    ranges.map(({ series, from, to, history = 0 }) => ({
      id: series.id,
      low: from,
      high: to,
      history,
      generation: generations?.[series.partition] ?? Number.MAX_SAFE_INTEGER,
    })),
  );

/** For each range, its blocks in time order: the live ones, or those of the given generations. */
export async function listBlocks(
  db: Sql,
  ranges: SeriesRange[],
  generations?: number[],
): Promise<BlockInfo[][]> {
  const lists = ranges.map((): BlockInfo[] => []);
  for (const { nth, listed } of await db.copy(LIST_INFO, rangeValues(ranges, generations)))
    if (listed) lists[nth - 1] = parseListed(ranges[nth - 1].series.id, listed);
  return lists;
}

/** The live blocks themselves, in one statement, so that a merge cannot come in between. */
export async function fetchBlocks(db: Sql, ranges: SeriesRange[]): Promise<BlockData[][]> {
  const lists = ranges.map((): BlockData[] => []);
  for (const row of await db.query<BlockData & Nth>(LIST_DATA, rangeValues(ranges)))
    lists[row.nth - 1].push(row);
  return lists;
}

/**
 * The live blocks of series `id` that overlap `low` to `high`. Blocks are indexed by their last
 * time, so the search stops at the first that ends past the range.
 */
export const OVERLAPPING = `series_id = id AND died IS NULL AND last_t >= low AND first_t < high
  AND last_t <= coalesce((
    SELECT min(last_t) FROM blocks WHERE series_id = id AND died IS NULL AND last_t >= high), high)`;

export const BLOCK_KEYS = rowSet('k', { seriesId: 'int4', last: 'int8', born: 'int8' });

/** The blocks that `BLOCK_KEYS` names, as `b`. OFFSET 0 keeps the planner to one lookup each. */
export const KEYED_BLOCKS = `${BLOCK_KEYS.from}, LATERAL (
  SELECT ctid, * FROM blocks WHERE series_id = k.seriesId AND last_t = k.last AND born = k.born OFFSET 0) b`;

const KEYED_DATA: BinarySelect<BlockData & Nth> = {
  text: `SELECT k.nth::int, b.count, b.times, b.vals FROM ${KEYED_BLOCKS}`,
  columns: { nth: 'int4', count: 'int4', times: 'bytea', vals: 'bytea' },
};

async function keyedData(db: Sql, blocks: BlockInfo[]): Promise<BlockData[]> {
  if (blocks.length === 0) return [];
  const rows = await db.copy(KEYED_DATA, BLOCK_KEYS.values(blocks));
  if (rows.length < blocks.length) throw new Error('A block was deleted while it was needed');
  return rows.sort((a, b) => a.nth - b.nth);
}

export async function loadBlocks(db: Sql, blocks: BlockInfo[]): Promise<Readings[]> {
  return (await keyedData(db, blocks)).map(decodeBlock);
}

export const openBlock = ({ count, times, vals }: BlockData): StoredBlock => ({
  t: new ColumnReader(times, count),
  v: new ColumnReader(vals, count),
});

export function snapshotAt(db: Sql, generations: number[]): Snapshot {
  return {
    pause: () => setImmediate(),
    listBlocks: (ranges) => listBlocks(db, ranges, generations),
    loadBlocks: async (blocks) => (await keyedData(db, blocks)).map(openBlock),
  };
}
