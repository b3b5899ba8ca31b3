// Each makes one series' points from its pieces.
import {
  type Grid,
  type Readings,
  type Reducer,
  Summarizer,
  bucketStart,
  concatReadings,
  firstAtOrAfter,
  sliceReadings,
} from '#domain';
import type { Piece } from '#storage';
import {
  VALUE_REDUCERS,
  type ValueReducer,
  checkPoints,
  checkSeries,
  isSummaryReducer,
  reduceSummaries,
  summaryGridFor,
} from './reducers.js';

export interface Collector<Points = Readings> {
  add(piece: Piece): void;
  /** Also makes it ready for the next series. */
  finish(): Points;
}

export function collectReadings(): Collector {
  const parts: Readings[] = [];
  let count = 0;
  return {
    add({ readings }) {
      if (readings.t.length > 0) parts.push(readings);
      checkPoints((count += readings.t.length));
    },
    finish() {
      // A view would keep its whole block in memory.
      const { t, v } = concatReadings(parts.splice(0));
      count = 0;
      return t.byteLength < t.buffer.byteLength ? { t: t.slice(), v: v.slice() } : { t, v };
    },
  };
}

export class SummaryCollector extends Summarizer {
  add({ readings, summaries }: Piece): void {
    this.addReadings(readings);
    if (summaries) this.addSummaries(summaries);
    checkSeries(this.length);
  }
}

/** Holds the readings of one bucket at a time. */
function collectValues(grid: Grid, reducer: ValueReducer): Collector {
  const [t, v]: number[][] = [[], []];
  let open: Readings[] = [];
  let held = 0;
  function close(): void {
    if (open.length === 0) return;
    t.push(bucketStart(grid, open[0].t[0]));
    v.push(VALUE_REDUCERS[reducer](concatReadings(open).v));
    [open, held] = [[], 0];
    checkSeries(t.length);
  }
  return {
    add({ readings }) {
      for (let start = 0, stop; start < readings.t.length; start = stop) {
        const bucket = bucketStart(grid, readings.t[start]);
        stop = firstAtOrAfter(readings.t, bucket + grid.step);
        if (open.length > 0 && open[0].t[0] < bucket) close();
        const part = sliceReadings(readings, start, stop);
        if (reducer === 'first') open[0] ??= part;
        else if (reducer === 'last') open[0] = part;
        else {
          open.push(part);
          checkPoints((held += stop - start));
        }
      }
    },
    finish() {
      close();
      return { t: new Float64Array(t.splice(0)), v: new Float64Array(v.splice(0)) };
    },
  };
}

export function collectBuckets(grid: Grid, reducer: Reducer): Collector {
  if (!isSummaryReducer(reducer)) return collectValues(grid, reducer);
  const collector = new SummaryCollector(summaryGridFor(grid, reducer)!);
  return {
    add: (piece) => collector.add(piece),
    finish() {
      const summaries = collector.finish();
      return { t: summaries.t.slice(), v: reduceSummaries(reducer, summaries) };
    },
  };
}

/** One result for each range of a scan, in order. */
export async function* collect<Points>(
  pieces: AsyncIterable<Piece>,
  collector: Collector<Points>,
): AsyncGenerator<Pick<Piece, 'index' | 'review'> & { points: Points }> {
  for await (const piece of pieces) {
    collector.add(piece);
    if (piece.isLast)
      yield { index: piece.index, review: piece.review, points: collector.finish() };
  }
}
