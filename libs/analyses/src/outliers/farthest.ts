// The values that lie farthest from their k-th neighbours, exactly, without holding all of them.
import { Cells, kthDistances } from '#algorithms';
import { firstAtOrAfter } from '#domain';

/** Rising values, each with its score. */
export interface Scored {
  values: Float64Array;
  scores: Float64Array;
}

/** Gives all the values again, in time order. */
type Reread = () => AsyncIterable<Float64Array> | Iterable<Float64Array>;

export const scoredWhere = (
  { values, scores }: Scored,
  keeps: (score: number, value: number) => boolean,
): Scored => ({
  values: values.filter((value, i) => keeps(scores[i], value)),
  scores: scores.filter((score, i) => keeps(score, values[i])),
});

const lastOfTop = (scores: Float64Array, top: number) => scores.toSorted().at(-top) ?? 0;

/** Distances within a cell are lost, so this is undefined unless the `top` all pass its width. */
export function farthestInCells(cells: Cells, k: number, top: number): Scored | undefined {
  const values = cells.sorted();
  const scores = kthDistances(values, k);
  const last = lastOfTop(scores, top);
  return last < cells.width ? undefined : scoredWhere({ values, scores }, (score) => score >= last);
}

function joined(a: Float64Array, b: Float64Array): Float64Array {
  const both = new Float64Array(a.length + b.length);
  both.set(a);
  both.set(b, a.length);
  return both;
}

/** Millions may tie for last place, as a counter's do. Only the earliest `top` of those can rank. */
async function topOf(scored: Scored, top: number, reread: Reread): Promise<Scored> {
  const last = lastOfTop(scored.scores, top);
  const tied = scored.values.filter((_, i) => scored.scores[i] === last);
  if (tied.length <= top) return scoredWhere(scored, (score) => score >= last);
  const earliest = new Set<number>();
  for await (const xs of reread()) {
    for (const x of xs)
      if (earliest.size < top && tied[firstAtOrAfter(tied, x)] === x) earliest.add(x);
    if (earliest.size === top) break;
  }
  return scoredWhere(scored, (score, value) => score > last || earliest.has(value));
}

/** Takes one pass for each band of values between rising `edges`. Needs over `k` values. */
export async function farthestInBands(
  reread: Reread,
  edges: number[],
  k: number,
  top: number,
): Promise<Scored> {
  let best: Scored = { values: new Float64Array(0), scores: new Float64Array(0) };
  // A band's last k values wait for the next band, behind k neighbours that are already scored.
  let [carried, start, low] = [best.values, 0, -Infinity];
  for (const high of new Set([...edges, Infinity])) {
    const cells = new Cells(k + 1, Infinity);
    cells.add(carried);
    for await (const xs of reread()) cells.add(xs.filter((x) => x > low && x <= high));
    const sorted = cells.sorted();
    const end = high === Infinity ? sorted.length : Math.max(sorted.length - k, start);
    const values = joined(best.values, sorted.subarray(start, end));
    const scores = joined(best.scores, kthDistances(sorted, k).subarray(start, end));
    best = await topOf({ values, scores }, top, reread);
    [carried, start, low] = [sorted.slice(Math.max(end - k, 0)), Math.min(end, k), high];
  }
  return best;
}
