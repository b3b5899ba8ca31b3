// Ranges of time that carry something. A list of spans is in time order, and never overlaps.
import { firstAtOrAfter } from '../readings.js';
import { firstWhere } from '../search.js';
import type { TimeRange } from '../time.js';

/** The position of the first span that ends after `t`. */
export function firstSpanAfter(spans: readonly TimeRange[], t: number): number {
  return firstWhere(spans, ({ to }) => to > t);
}

export function overlaps(a: TimeRange, b: TimeRange): boolean {
  return a.from < b.to && b.from < a.to;
}

/** Makes spans of ranges that may overlap. Where they do, the later in the list wins. */
export function latestWins<Range extends TimeRange>(ranges: readonly Range[]): Range[] {
  const edges = new Float64Array(2 * ranges.length);
  ranges.forEach(({ from, to }, i) => edges.set([from, to], 2 * i));
  const cuts = edges.sort().filter((t, i) => t !== edges[i - 1]);
  // Leads from a piece towards the next that no range has taken, so that each is visited once.
  const next = Int32Array.from(cuts, (_, i) => i);
  const firstFree = (piece: number) => {
    while (next[piece] !== piece) piece = next[piece] = next[next[piece]];
    return piece;
  };
  const spans: Range[] = [];
  for (let i = ranges.length - 1; i >= 0; i--) {
    const range = ranges[i];
    const end = firstAtOrAfter(cuts, range.to);
    for (
      let piece = firstFree(firstAtOrAfter(cuts, range.from));
      piece < end;
      piece = firstFree(piece)
    ) {
      const from = cuts[piece];
      while (piece < end && next[piece] === piece) next[piece] = ++piece;
      const to = cuts[piece];
      spans.push(from === range.from && to === range.to ? range : { ...range, from, to });
    }
  }
  return spans.sort((a, b) => a.from - b.from);
}

export interface FlagSpan extends TimeRange {
  flags: readonly string[];
}

/** Makes spans of flagged ranges that may overlap. */
export function flagSpans(ranges: readonly (TimeRange & { flag: string })[]): FlagSpan[] {
  const starts = ranges.toSorted((a, b) => a.from - b.from);
  const ends = ranges.toSorted((a, b) => a.to - b.to);
  const open = new Map<string, number>();
  const count = (flag: string, change: number) => {
    const total = (open.get(flag) ?? 0) + change;
    if (total === 0) open.delete(flag);
    else open.set(flag, total);
  };
  const lists = new Map<string, string[]>();
  const spans: FlagSpan[] = [];
  for (let s = 0, e = 0, from = NaN; e < ends.length;) {
    const to = Math.min(starts[s]?.from ?? Infinity, ends[e].to);
    if (open.size > 0) {
      const flags = [...open.keys()];
      const key = flags.join('\0');
      if (!lists.has(key)) lists.set(key, flags.sort());
      spans.push({ from, to, flags: lists.get(key)! });
    }
    while (starts[s]?.from === to) count(starts[s++].flag, 1);
    while (ends[e]?.to === to) count(ends[e++].flag, -1);
    from = to;
  }
  return spans;
}
