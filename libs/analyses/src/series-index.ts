// Numbers a series' selected readings from 0 in time order. The numbers do not depend on how the
// readings are packed, so neither does anything that is drawn or sharded by them.
import {
  type BlockInfo,
  type Readings,
  type SeriesRange,
  type Snapshot,
  type StoredBlock,
  firstAtOrAfter,
  firstWhere,
} from '#domain';

/** What is fetched at once. Far more would only feed the garbage collector. */
const PER_LOAD = { blocks: 1000, stored: 1_000_000, decoded: 400_000 };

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
    const indexed = blocks.map(({ seriesId, first, last, born, count, min, max }) => {
      const start = (next += count) - count;
      return { seriesId, first, last, born, count, min, max, start };
    });
    return { count: next - later, blocks: indexed };
  });
}

/** The blocks that hold the positions from `start` up to `end`. */
export function blocksIn({ blocks }: SeriesIndex, start: number, end: number): IndexedBlock[] {
  const first = firstWhere(blocks, (block) => block.start + block.count > start);
  let stop = first;
  while (stop < blocks.length && blocks[stop].start < end) stop++;
  return blocks.slice(first, stop);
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

/** A window's readings, decoded as they are asked for. */
export class StoredWindow {
  constructor(
    private readonly window: Window,
    private readonly blocks: IndexedBlock[],
    private readonly stored: ReadonlyMap<IndexedBlock, StoredBlock>,
  ) {}

  /** Given `room` enough, it decodes into that: finding new room takes as long as decoding. */
  column(name: keyof Readings, room?: Float64Array): Float64Array {
    const { start, end } = this.window;
    const length = Math.max(end - start, 0);
    const out = room && room.length >= length ? room.subarray(0, length) : new Float64Array(length);
    let at = 0;
    for (const block of this.blocks) {
      const [from, to] = [
        Math.max(start - block.start, 0),
        Math.min(end - block.start, block.count),
      ];
      this.stored.get(block)![name].read(from, to, out, at);
      at += to - from;
    }
    return at < length ? out.subarray(0, at) : out;
  }

  readings(): Readings {
    return { t: this.column('t'), v: this.column('v') };
  }
}

/** Each window with what it holds, in order. Blocks load a page at a time, once for each page. */
export async function* fetchWindows<W extends Window>(
  snapshot: Snapshot,
  windows: Iterable<W>,
): AsyncGenerator<[W, StoredWindow][]> {
  let page: [W, IndexedBlock[]][] = [];
  const needed = new Set<IndexedBlock>();
  let [stored, decoded] = [0, 0];
  const load = async () => {
    const blocks = [...needed];
    const loaded = new Map((await snapshot.loadBlocks(blocks)).map((one, i) => [blocks[i], one]));
    const full = page.map(([window, own]): [W, StoredWindow] => [
      window,
      new StoredWindow(window, own, loaded),
    ]);
    page = [];
    needed.clear();
    stored = decoded = 0;
    return full;
  };
  for (const window of windows) {
    if (needed.size >= PER_LOAD.blocks || stored >= PER_LOAD.stored || decoded >= PER_LOAD.decoded)
      yield await load();
    const blocks = blocksIn(window.index, window.start, window.end);
    for (const block of blocks) {
      if (!needed.has(block)) stored += block.count;
      needed.add(block);
    }
    decoded += window.end - window.start;
    page.push([window, blocks]);
  }
  if (page.length > 0) yield await load();
}

/** As `fetchWindows`, with everything decoded. */
export async function* readWindows<W extends Window>(
  snapshot: Snapshot,
  windows: Iterable<W>,
): AsyncGenerator<[W, Readings][]> {
  for await (const page of fetchWindows(snapshot, windows))
    yield page.map(([window, stored]) => [window, stored.readings()]);
}
