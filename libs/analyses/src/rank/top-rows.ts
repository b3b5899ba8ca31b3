import { settleHeap } from '#algorithms';

/** Ranked rows as columns. `series` numbers the run's series in the order of their keys. */
export interface RankedRows {
  series: Float64Array;
  t: Float64Array;
  v: Float64Array;
  score: Float64Array;
}

const COLUMNS = ['series', 't', 'v', 'score'] as const;

function allocate(length: number): RankedRows {
  const column = () => new Float64Array(length);
  return { series: column(), t: column(), v: column(), score: column() };
}

/** Negative when row `i` of `a` ranks first: by falling score, then time, then series. */
function compareRows(a: RankedRows, i: number, b: RankedRows, j: number): number {
  return b.score[j] - a.score[i] || a.t[i] - b.t[j] || a.series[i] - b.series[j];
}

/** Keeps the best `limit` rows offered, in memory proportional to the limit. */
export class TopRows {
  /** The score and time of the last row that would be kept, as of the latest sort. */
  threshold = -Infinity;
  private thresholdTime = Infinity;
  private rows = allocate(256);
  private length = 0;

  constructor(private readonly limit: number) {}

  /** Whether a row with at most this score, at this time or later, might be kept. */
  admits(score: number, t: number): boolean {
    return score > this.threshold || (score === this.threshold && t <= this.thresholdTime);
  }

  offer(series: number, t: number, v: number, score: number): void {
    if (!this.admits(score, t)) return;
    if (this.length === this.rows.t.length) this.makeRoom();
    const { rows } = this;
    rows.series[this.length] = series;
    rows.t[this.length] = t;
    rows.v[this.length] = v;
    rows.score[this.length++] = score;
  }

  /** Brings `threshold` up to date, if that is likely to be worth a sort. */
  tighten(): void {
    if (this.length >= (this.threshold === -Infinity ? 1 : 1.25) * this.limit) this.sorted();
  }

  /** The best rows so far, in order. */
  sorted(): RankedRows {
    const { rows } = this;
    const order = Array.from({ length: this.length }, (_, i) => i).sort((i, j) =>
      compareRows(rows, i, rows, j),
    );
    this.length = Math.min(this.length, this.limit);
    const best = allocate(this.length);
    for (const column of COLUMNS) {
      for (let i = 0; i < this.length; i++) best[column][i] = rows[column][order[i]];
      rows[column].set(best[column]);
    }
    if (this.length === this.limit) {
      this.threshold = best.score[this.length - 1];
      this.thresholdTime = best.t[this.length - 1];
    }
    return best;
  }

  private makeRoom(): void {
    if (this.length >= 2 * this.limit) {
      this.sorted();
      return;
    }
    const larger = allocate(2 * this.length);
    for (const column of COLUMNS) larger[column].set(this.rows[column]);
    this.rows = larger;
  }
}

/** The rows of several sorted lists in one order, as a list and a position in it. */
export function* mergeRanked(lists: RankedRows[]): Generator<[RankedRows, number]> {
  const isAhead = (a: Head, b: Head) => compareRows(a.rows, a.at, b.rows, b.at) < 0;
  const heap: Head[] = lists
    .filter((rows) => rows.t.length > 0)
    .map((rows) => ({ rows, at: 0 }))
    .sort((a, b) => (isAhead(a, b) ? -1 : 1));
  while (heap.length > 0) {
    const best = heap[0];
    yield [best.rows, best.at++];
    settleHeap(heap, isAhead, best.at === best.rows.t.length);
  }
}

interface Head {
  rows: RankedRows;
  at: number;
}
