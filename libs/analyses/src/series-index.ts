// Numbers a series' selected readings from 0 in time order. The numbers do not depend on how the
// readings are packed, so neither does anything that is drawn or sharded by them.
import {
  type BlockInfo,
  type Readings,
  type SeriesRange,
  type Snapshot,
  concatReadings,
  firstAtOrAfter,
  sliceReadings,
} from '#domain';

/** What is decoded at once. Far more would only feed the garbage collector. */
const BLOCKS_PER_LOAD = 1000;
const READINGS_PER_LOAD = 200_000;

export interface IndexedBlock extends BlockInfo {
  /** The position of the block's first reading. Negative if the selection starts inside the block. */
  start: number;
}

export interface SeriesIndex {
  count: number;
  blocks: IndexedBlock[];
}

/** Decodes only the blocks that a range cuts through. */
export async function indexSeries(
  snapshot: Snapshot,
  ranges: SeriesRange[],
): Promise<SeriesIndex[]> {
  const lists = await snapshot.listBlocks(ranges);
  const cut = lists.flatMap((blocks, i) => {
    const range = ranges[i];
    const isCut = ({ first, last }: BlockInfo) =>
      (first < range.from && last >= range.from) || last >= range.to;
    return blocks.filter(isCut).map((block) => ({ block, range }));
  });
  const outside = new Map<BlockInfo, { before: number; after: number }>();
  const whole = cut.map(({ block, range }) => ({
    index: { count: block.count, blocks: [{ ...block, start: 0 }] },
    start: 0,
    end: block.count,
    block,
    range,
  }));
  for await (const page of readWindows(snapshot, whole)) {
    for (const [{ block, range }, { t }] of page) {
      outside.set(block, {
        before: firstAtOrAfter(t, range.from),
        after: t.length - firstAtOrAfter(t, range.to),
      });
    }
  }
  return lists.map((blocks, i) => {
    const { from, history = 0 } = ranges[i];
    let earlier = 0;
    let later = 0;
    for (const block of blocks) {
      earlier += block.last < from ? block.count : (outside.get(block)?.before ?? 0);
      later += outside.get(block)?.after ?? 0;
    }
    let next = Math.min(history - earlier, 0);
    const indexed = blocks.map((block) => ({
      ...block,
      start: (next += block.count) - block.count,
    }));
    return { count: next - later, blocks: indexed };
  });
}

/** The blocks that hold the positions from `start` up to `end`. */
export function blocksIn({ blocks }: SeriesIndex, start: number, end: number): IndexedBlock[] {
  let low = 0;
  for (let high = blocks.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (blocks[middle].start + blocks[middle].count <= start) low = middle + 1;
    else high = middle;
  }
  let stop = low;
  while (stop < blocks.length && blocks[stop].start < end) stop++;
  return blocks.slice(low, stop);
}

export interface Window {
  index: SeriesIndex;
  start: number;
  end: number;
}

/** The window and `reach` more readings on each side, as far as the selection has any. */
export function widen({ index, start, end }: Window, reach: number): Window {
  return { index, start: Math.max(start - reach, 0), end: Math.min(end + reach, index.count) };
}

/** Each window with its readings, in order. Blocks load a page at a time, once for each page. */
export async function* readWindows<W extends Window>(
  snapshot: Snapshot,
  windows: Iterable<W>,
): AsyncGenerator<[W, Readings][]> {
  let page: [W, IndexedBlock[]][] = [];
  const needed = new Map<IndexedBlock, number>();
  let readings = 0;
  const load = async () => {
    const loaded = await snapshot.loadBlocks([...needed.keys()]);
    const read = page.map(([window, blocks]): [W, Readings] => {
      const parts = blocks.map((block) =>
        sliceReadings(
          loaded[needed.get(block)!],
          Math.max(window.start - block.start, 0),
          window.end - block.start,
        ),
      );
      return [window, concatReadings(parts)];
    });
    page = [];
    needed.clear();
    readings = 0;
    return read;
  };
  for (const window of windows) {
    const blocks = blocksIn(window.index, window.start, window.end);
    const isFull = needed.size >= BLOCKS_PER_LOAD || readings >= READINGS_PER_LOAD;
    if (isFull && !blocks.every((block) => needed.has(block))) yield await load();
    for (const block of blocks) {
      if (needed.has(block)) continue;
      needed.set(block, needed.size);
      readings += block.count;
    }
    page.push([window, blocks]);
  }
  if (page.length > 0) yield await load();
}
