// Reading series from start to end, in bounded memory.
import {
  type Readings,
  type SeriesRange,
  type Snapshot,
  allocateReadings,
  concatReadings,
  firstAtOrAfter,
  sliceReadings,
} from '#domain';
import { type SeriesIndex, type Window, indexSeries, readWindows } from './series-index.js';

const READINGS_IN_MEMORY = 500_000;
/** Few enough that the slowest step gets through them in a fraction of a second. */
const READINGS_PER_SERIES = 32_768;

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

/** Several series side by side. Each turn gives every series' readings up to one common time. */
export async function* scanTogether(
  snapshot: Snapshot,
  indexes: SeriesIndex[],
  perSeries = READINGS_PER_SERIES,
): AsyncGenerator<Readings[]> {
  const size = Math.min(Math.ceil(READINGS_IN_MEMORY / indexes.length), perSeries);
  const cursors = indexes.map((index) => ({ index, loaded: 0, waiting: allocateReadings(0) }));
  for (;;) {
    const low = cursors.filter(
      ({ index, loaded, waiting }) => loaded < index.count && waiting.t.length < size / 2,
    );
    const windows = low.map(({ index, loaded }) => ({
      index,
      start: loaded,
      end: Math.min(loaded + size, index.count),
    }));
    (await readAll(snapshot, windows)).forEach((readings, i) => {
      low[i].waiting = concatReadings([low[i].waiting, readings]);
      low[i].loaded = windows[i].end;
    });
    if (cursors.every(({ waiting }) => waiting.t.length === 0)) return;

    const until = cursors.reduce(
      (t, { index, loaded, waiting }) =>
        loaded < index.count ? Math.min(t, waiting.t.at(-1)! + 1) : t,
      Infinity,
    );
    yield cursors.map((cursor) => {
      const { waiting } = cursor;
      const end = firstAtOrAfter(waiting.t, until);
      cursor.waiting = sliceReadings(waiting, end);
      return sliceReadings(waiting, 0, end);
    });
  }
}
