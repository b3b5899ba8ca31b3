import type { Readings, Series } from './series.js';
import type { TimeRange } from './time.js';

/** What is known of a block without decoding it. Its series, `last` and `born` identify it. */
export interface BlockInfo {
  seriesId: number;
  first: number;
  last: number;
  /** The generation that made the block. */
  born: number;
  count: number;
  min: number;
  max: number;
}

/** A part of one series. */
export interface SeriesRange extends TimeRange {
  series: Series;
  /** Also take at least this many readings from before `from`, as far as there are any. */
  history?: number;
}

/** A block's times or values, decoded as they are asked for. */
export interface StoredColumn {
  /** Puts those from `start` up to `stop` into `out`, from `outAt` on. */
  read(start: number, stop: number, out: Float64Array, outAt: number): void;
}
export type StoredBlock = Record<keyof Readings, StoredColumn>;

/** The stored readings as they stood when a run began. */
export interface Snapshot {
  /** For each range, the blocks that hold part of it or of its history, in time order. */
  listBlocks(ranges: SeriesRange[]): Promise<BlockInfo[][]>;
  /** In the order asked for. */
  loadBlocks(blocks: BlockInfo[]): Promise<StoredBlock[]>;
  /** For long computing: lets the process serve its connections and renew its locks. */
  pause(): Promise<void>;
}
