// Ranges of time that carry something. A list of spans is in time order, and never overlaps.
import type { TimeRange } from '../time.js';

/** The position of the first span that ends after `t`. */
export function firstSpanAfter(spans: readonly TimeRange[], t: number): number {
  let low = 0;
  for (let high = spans.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (spans[middle].to <= t) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function spanAt<Span extends TimeRange>(
  spans: readonly Span[],
  t: number,
): Span | undefined {
  const span = spans[firstSpanAfter(spans, t)];
  return span && span.from <= t ? span : undefined;
}

export function overlaps(a: TimeRange, b: TimeRange): boolean {
  return a.from < b.to && b.from < a.to;
}

/** Every start and end, in order, and for each range the pieces between them that it covers. */
export function cutPoints(ranges: readonly TimeRange[]) {
  const cuts = Float64Array.from(new Set(ranges.flatMap(({ from, to }) => [from, to]))).sort();
  const positions = new Map(Array.from(cuts, (t, i) => [t, i]));
  const covers = ranges.map(({ from, to }) => [positions.get(from)!, positions.get(to)!]);
  return { cuts, covers };
}

/** Makes spans of ranges that may overlap. Where they do, the later in the list wins. */
export function latestWins<Range extends TimeRange>(ranges: readonly Range[]): Range[] {
  const { cuts, covers } = cutPoints(ranges);
  // Leads from a piece towards the next that no range has taken, so that each is visited once.
  const next = Int32Array.from(cuts, (_, i) => i);
  const firstFree = (piece: number) => {
    while (next[piece] !== piece) piece = next[piece] = next[next[piece]];
    return piece;
  };
  const spans: Range[] = [];
  for (let i = ranges.length - 1; i >= 0; i--) {
    const [start, end] = covers[i];
    for (let piece = firstFree(start); piece < end; piece = firstFree(piece)) {
      const from = cuts[piece];
      while (piece < end && next[piece] === piece) next[piece] = ++piece;
      spans.push({ ...ranges[i], from, to: cuts[piece] });
    }
  }
  return spans.sort((a, b) => a.from - b.from);
}
