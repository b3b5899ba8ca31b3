// A source's readings as rows, cut into pieces that can be read apart. The cuts depend only on the
// readings, and each piece warms up by itself, so the number of shards cannot change a result.
import {
  type Readings,
  type Series,
  type SeriesRange,
  type Snapshot,
  type TimeRange,
  firstAtOrAfter,
  withoutRejected,
} from '#domain';
import { evenSpans, total } from '../analysis.js';
import { scanTogether } from '../scan.js';
import { type SeriesIndex, fetchWindows, indexSeries } from '../series-index.js';

const SERIES_PER_LOOKUP = 1000;

export interface SourceRange extends TimeRange {
  source: string;
  /** What feeds each of the classifier's inputs. */
  series: (Series | undefined)[];
}

/** Sizes count the rows of the source's longest series. */
export type Piece<Source extends SourceRange> = Source & { rows: number; readings: number };

export function bySource<T extends { series: Series }>(ranges: T[]): T[][] {
  const sources = new Map<string, T[]>();
  for (const range of ranges) {
    const { source } = range.series;
    if (!sources.get(source)?.push(range)) sources.set(source, [range]);
  }
  return [...sources.keys()].sort().map((source) => sources.get(source)!);
}

/** Even groups, and always at least one, as a stage needs a shard. */
export function shared<T>(items: T[], shards: number): T[][] {
  if (items.length === 0) return [[]];
  return evenSpans(items.length, shards).map(({ start, end }) => items.slice(start, end));
}

export function rangesOf({ series, from, to }: SourceRange, history = 0): SeriesRange[] {
  return series
    .filter((one) => one !== undefined)
    .map((one) => ({ series: one, from, to, history }));
}

/** Each source with its series' indexes. Small sources share a look-up. */
export async function* indexSources<Source extends SourceRange>(
  snapshot: Snapshot,
  sources: Source[],
  history = 0,
): AsyncGenerator<[Source, SeriesIndex[]]> {
  const size = Math.ceil(SERIES_PER_LOOKUP / (sources[0]?.series.length ?? 1));
  for (let start = 0; start < sources.length; start += size) {
    const batch = sources.slice(start, start + size);
    const ranges = batch.map((source) => rangesOf(source, history));
    const indexes = await indexSeries(snapshot, ranges.flat());
    for (const [i, source] of batch.entries()) yield [source, indexes.splice(0, ranges[i].length)];
  }
}

export const longest = (indexes: SeriesIndex[]) =>
  indexes.reduce((a, b) => (b.count > a.count ? b : a));

export async function timesAt(snapshot: Snapshot, index: SeriesIndex, positions: number[]) {
  const windows = positions.map((start) => ({ index, start, end: start + 1 }));
  const times: number[] = [];
  for await (const page of fetchWindows(snapshot, windows))
    for (const [, stored] of page) times.push(stored.column('t')[0]);
  return times;
}

/** For each of the rising `times`, how many readings come before it. */
export async function positionsAt(snapshot: Snapshot, index: SeriesIndex, times: number[]) {
  const lasts = index.blocks.map(({ last }) => last);
  const windows = times.map((time) => {
    const block = index.blocks[firstAtOrAfter(lasts, time)];
    const clamp = (position: number) => Math.max(0, Math.min(position, index.count));
    if (!block) return { index, time, start: index.count, end: index.count };
    return { index, time, start: clamp(block.start), end: clamp(block.start + block.count) };
  });
  const positions: number[] = [];
  let room: Float64Array | undefined;
  for await (const page of fetchWindows(snapshot, windows)) {
    for (const [{ time, start }, stored] of page) {
      const t = stored.column('t', room);
      if (t.length > (room?.length ?? 0)) room = t;
      positions.push(start + firstAtOrAfter(t, time));
    }
  }
  return positions;
}

/** None for a source with no readings. */
export async function cutPieces<Source extends SourceRange>(
  snapshot: Snapshot,
  source: Source,
  indexes: SeriesIndex[],
  most: { rows: number; readings: number },
): Promise<Piece<Source>[]> {
  const [lead, readings] = [longest(indexes), total(indexes, ({ count }) => count)];
  const count = Math.ceil(Math.max(lead.count / most.rows, readings / most.readings));
  const spans = evenSpans(lead.count, count);
  const starts = spans.slice(1).map(({ start }) => start);
  const cuts = [source.from, ...(await timesAt(snapshot, lead, starts)), source.to];
  return spans.map(({ start, end }, i) => ({
    ...source,
    from: cuts[i],
    to: cuts[i + 1],
    rows: end - start,
    readings: readings / spans.length,
  }));
}

/** `values` is reused, and has NaN for each input with no reading at `t`. */
type Visit = (t: number, values: Float64Array) => void;

function visitRows(columns: Readings[], slots: number[], values: Float64Array, visit: Visit): void {
  const cursors = new Int32Array(columns.length);
  let next = columns.reduce((least, { t }) => Math.min(least, t[0] ?? Infinity), Infinity);
  while (next < Infinity) {
    const now = next;
    next = Infinity;
    for (let i = 0; i < columns.length; i++) {
      const { t, v } = columns[i];
      values[slots[i]] = cursors[i] < t.length && t[cursors[i]] === now ? v[cursors[i]++] : NaN;
      if (cursors[i] < t.length && t[cursors[i]] < next) next = t[cursors[i]];
    }
    visit(now, values);
  }
}

interface ReplayOptions {
  /** For each series, spans to leave out. */
  rejected?: TimeRange[][];
  /** Takes the place of `visit` for stretches in which every input has every timestamp. */
  visitAligned?: (t: Float64Array, columns: Float64Array[]) => void;
}

function isSame(a: Float64Array, b: Float64Array): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

const isAligned = ([first, ...others]: Readings[]) => others.every(({ t }) => isSame(t, first.t));

/** Visits each timestamp that any of a piece's series has, history included, in order. */
export async function replay(
  snapshot: Snapshot,
  [piece, indexes]: [SourceRange, SeriesIndex[]],
  visit: Visit,
  { rejected, visitAligned }: ReplayOptions = {},
): Promise<void> {
  const slots = [...piece.series.keys()].filter((slot) => piece.series[slot]);
  const values = new Float64Array(piece.series.length).fill(NaN);
  for await (const turn of scanTogether(snapshot, indexes)) {
    const kept = rejected ? turn.map((one, i) => withoutRejected(one, rejected[i])) : turn;
    if (visitAligned && kept.length === values.length && isAligned(kept))
      visitAligned(
        kept[0].t,
        kept.map(({ v }) => v),
      );
    else visitRows(kept, slots, values, visit);
  }
}
