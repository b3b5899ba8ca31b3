// Reading series from start to end, in bounded memory.
import {
  NO_READINGS,
  type Readings,
  type SeriesRange,
  type Snapshot,
  allocateReadings,
  firstAtOrAfter,
  sliceReadings,
} from '#domain';
import {
  type SeriesIndex,
  type StoredWindow,
  type Window,
  fetchWindows,
  indexSeries,
  readWindows,
} from './series-index.js';

const READINGS_IN_MEMORY = 500_000;
/** Few enough that the slowest step gets through them in a fraction of a second. */
const READINGS_PER_SERIES = 32_768;
const TURNS_PER_FETCH = 4;

async function readAll(snapshot: Snapshot, windows: Window[]): Promise<Readings[]> {
  const all: Readings[] = [];
  for await (const page of readWindows(snapshot, windows))
    for (const [, readings] of page) all.push(readings);
  return all;
}

/** Each range whole, with its history. For short ranges. */
export async function readWhole(snapshot: Snapshot, ranges: SeriesRange[]): Promise<Readings[]> {
  const indexes = await indexSeries(snapshot, ranges);
  return readAll(
    snapshot,
    indexes.map((index) => ({ index, start: 0, end: index.count })),
  );
}

/** One series' place in a scan. It decodes into the same room over and over. */
class Cursor {
  /** Decoded, and not yet given out. */
  waiting: Readings = NO_READINGS;
  readonly fetched: StoredWindow[] = [];
  private readonly room: Readings;
  /** The position up to which windows have been asked for. */
  private asked = 0;

  constructor(
    private readonly index: SeriesIndex,
    private readonly size: number,
  ) {
    this.room = allocateReadings(Math.min(index.count, Math.ceil(1.5 * size)));
  }

  get hasMore(): boolean {
    return this.fetched.length > 0 || this.asked < this.index.count;
  }

  get isLow(): boolean {
    return this.hasMore && this.waiting.t.length < this.size / 2;
  }

  /** The windows that would bring `fetched` up to its full length. */
  *nextWindows(): Generator<Window & { cursor: Cursor }> {
    const { index, size } = this;
    for (
      let held = this.fetched.length;
      held < TURNS_PER_FETCH && this.asked < index.count;
      held++
    ) {
      const start = this.asked;
      this.asked = Math.min(start + size, index.count);
      yield { index, start, end: this.asked, cursor: this };
    }
  }

  refill(): void {
    const { room, waiting } = this;
    const next = this.fetched.shift()!;
    const kept = waiting.t.length;
    room.t.set(waiting.t);
    room.v.set(waiting.v);
    const { length } = next.column('t', room.t.subarray(kept));
    next.column('v', room.v.subarray(kept));
    this.waiting = sliceReadings(room, 0, kept + length);
  }

  takeBefore(t: number): Readings {
    const { waiting } = this;
    const end = firstAtOrAfter(waiting.t, t);
    this.waiting = sliceReadings(waiting, end);
    return sliceReadings(waiting, 0, end);
  }
}

/**
 * Several series side by side. Each turn gives every series' readings up to one common time, in
 * arrays that the next turn overwrites.
 */
export async function* scanTogether(
  snapshot: Snapshot,
  indexes: SeriesIndex[],
  perSeries = READINGS_PER_SERIES,
): AsyncGenerator<Readings[]> {
  const size = Math.min(Math.ceil(READINGS_IN_MEMORY / indexes.length), perSeries);
  const cursors = indexes.map((index) => new Cursor(index, size));
  for (;;) {
    const low = cursors.filter(({ isLow }) => isLow);
    if (low.some(({ fetched }) => fetched.length === 0)) {
      const windows = cursors.flatMap((cursor) => [...cursor.nextWindows()]);
      for await (const page of fetchWindows(snapshot, windows))
        for (const [{ cursor }, stored] of page) cursor.fetched.push(stored);
    } else await snapshot.pause();
    for (const cursor of low) cursor.refill();
    if (cursors.every(({ waiting }) => waiting.t.length === 0)) return;

    const until = cursors.reduce(
      (t, { hasMore, waiting }) => (hasMore ? Math.min(t, waiting.t.at(-1)! + 1) : t),
      Infinity,
    );
    yield cursors.map((cursor) => cursor.takeBefore(until));
  }
}
