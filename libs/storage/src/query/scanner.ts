// Streams any number of readings in bounded memory: blocks and the unpacked log as one.
import {
  NO_READINGS,
  type Readings,
  type Series,
  type SeriesRange,
  type SeriesReview,
  type Summaries,
  type SummaryGrid,
  type TimeRange,
  UNREVIEWED,
  cleanReadings,
  mergeReadings,
  within,
} from '#domain';
import { packAll } from '../blocks/pack.js';
import type { Database } from '../database.js';
import { estimateReadings, readUnpacked } from '../read.js';
import { reviewsOf } from '../review/index.js';
import { chunks } from '../sql.js';
import { BlockDecoder, type Contents } from './contents.js';
import { Pacer } from './pacer.js';
import { blockPages } from './pages.js';

const RANGES_AT_ONCE = 250;
/** More unpacked readings than this are packed first, rather than held. */
const UNPACKED_READINGS = 2_000_000;

export interface ScanOptions {
  /**
   * Lets summaries stand in for the blocks that need not be decoded to fill these buckets. A piece
   * then holds only until the next is asked for.
   */
  grid?: SummaryGrid;
  cleaned?: boolean;
  /** Look up the series' reviews even for raw values. */
  flags?: boolean;
}

/** The next stretch of a range. Every range has at least one, which may be empty. */
export interface Piece extends Contents {
  /** The range's position in the list. */
  index: number;
  review: SeriesReview;
  isLast: boolean;
}

const spanOf = ({ t }: Readings): TimeRange[] =>
  t.length > 0 ? [{ from: t[0], to: t[t.length - 1] + 1 }] : [];

/** One range on its way through its blocks. */
class Cursor {
  private at: number;

  constructor(
    private readonly index: number,
    private readonly range: SeriesRange,
    private readonly unpacked: Readings,
    private readonly review: SeriesReview,
    private readonly cleaned: boolean,
  ) {
    this.at = range.from;
  }

  /** Outside this span, the blocks tell the whole story. */
  get exact(): TimeRange {
    const { rejected, drifts, filled } = this.cleaned ? this.review : UNREVIEWED;
    return [...spanOf(this.unpacked), ...spanOf(filled), ...rejected, ...drifts].reduce(
      (all, { from, to }) => ({ from: Math.min(all.from, from), to: Math.max(all.to, to) }),
      { from: this.range.to, to: this.range.from },
    );
  }

  through(last: number, { readings, summaries }: Contents): Piece {
    return this.advance(Math.min(last + 1, this.range.to), readings, summaries);
  }

  finish(): Piece {
    return { ...this.advance(this.range.to, NO_READINGS), isLast: true };
  }

  private advance(to: number, packed: Readings, summaries?: Summaries): Piece {
    const { index, review } = this;
    const page = { from: this.at, to };
    this.at = to;
    const raw = mergeReadings(within(packed, page), within(this.unpacked, page));
    const readings = this.cleaned ? cleanReadings(raw, review, page) : raw;
    return { index, readings, summaries, review, isLast: false };
  }
}

/** Sees every write that was acknowledged before it was opened, in the ranges it was opened for. */
export class Scanner {
  private constructor(
    readonly db: Database,
    private readonly unpacked: Map<number, Readings>,
    readonly pacer: Pacer,
  ) {}

  static async open(db: Database, ranges: SeriesRange[], pacer = new Pacer()): Promise<Scanner> {
    // The log comes first: what is packed in between is then seen twice, rather than missed.
    const unpacked = await readUnpacked(db, ranges, UNPACKED_READINGS);
    if (!unpacked) await packAll(db, [...new Set(ranges.map(({ series }) => series.partition))]);
    return new Scanner(db, unpacked ?? new Map<number, Readings>(), pacer);
  }

  unpackedOf({ id }: Series): Readings {
    return this.unpacked.get(id) ?? NO_READINGS;
  }

  /** About how many readings these series have in a range, without decoding any. */
  async estimate(series: Series[], { from, to }: TimeRange): Promise<number> {
    const ids = series.map(({ id }) => id);
    const packed = await estimateReadings(this.db, ids, from, to);
    return series.reduce((count, one) => count + this.unpackedOf(one).t.length, packed);
  }

  /** Range after range, each in time order. */
  async *pieces(
    ranges: SeriesRange[],
    { grid, cleaned = false, flags }: ScanOptions = {},
  ): AsyncGenerator<Piece> {
    const { db, pacer } = this;
    const decoder = new BlockDecoder(grid);
    let index = 0;
    for (const chunk of chunks(ranges, RANGES_AT_ONCE)) {
      const reviews = cleaned || flags ? await reviewsOf(db, chunk) : [];
      const cursors = chunk.map(
        (range, i) =>
          new Cursor(
            index++,
            range,
            this.unpackedOf(range.series),
            reviews[i] ?? UNREVIEWED,
            cleaned,
          ),
      );
      const wanted = chunk.map((range, i) => ({ ...range, exact: cursors[i].exact }));
      let finished = 0;
      for await (const page of blockPages(db, wanted, grid)) {
        for (const block of page) {
          while (finished < block.index) yield cursors[finished++].finish();
          yield cursors[finished].through(block.last, decoder.decode(block));
          if (pacer.isDue) await pacer.rest();
        }
      }
      for (const cursor of cursors.slice(finished)) {
        yield cursor.finish();
        if (pacer.isDue) await pacer.rest();
      }
    }
    decoder.end();
  }
}

export const rangesOf = (all: Series[], { from, to }: TimeRange): SeriesRange[] =>
  all.map((series) => ({ series, from, to }));
