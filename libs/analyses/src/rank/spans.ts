// How a ranking shares out its readings. The first stage's shards are its parts, and later shards
// take spans of positions, each in the series of one part laid end to end.
import type { Stretch } from '#algorithms';
import { InputError, LIMITS, type RankRequest } from '#domain';
import { evenSpans, total } from '../analysis.js';
import { checkReadings } from '../limits.js';

export interface Span extends Stretch {
  part: number;
}

/** Past this many series, the summary lists none of them. */
export const SUMMARY_SERIES = 1000;

/** Each shard's spans. There is always one shard at least. */
export function shareOut(counts: number[], shards: number): Span[][] {
  const all = total(counts, (count) => count);
  if (all === 0) return [[]];
  return evenSpans(all, shards).map(({ start, end }) => {
    let offset = 0;
    const spans = counts.map((count, part) => {
      const span = { part, start: Math.max(start - offset, 0), end: Math.min(end - offset, count) };
      offset += count;
      return span;
    });
    return spans.filter((span) => span.start < span.end);
  });
}

/** The items of a part that a span reaches, each with its own positions that lie in the span. */
export function* itemsIn<T>(
  span: Stretch,
  items: T[],
  countOf: (item: T) => number,
): Generator<[T, Stretch]> {
  let offset = 0;
  for (const item of items) {
    const start = Math.max(span.start - offset, 0);
    const end = Math.min(span.end - offset, countOf(item));
    offset += countOf(item);
    if (start < end) yield [item, { start, end }];
  }
}

/** Of `count` positions cut every `size`, the cuts that start in a stretch. No sharding changes them. */
export function* cutsIn({ start, end }: Stretch, size: number, count: number): Generator<Stretch> {
  for (let at = Math.ceil(start / size) * size; at < end; at += size)
    yield { start: at, end: Math.min(at + size, count) };
}

export const shardsFor = (readings: number, perShard: number, atLeast = 1) =>
  Math.min(Math.max(Math.ceil(readings / perShard), atLeast), LIMITS.shardsPerStage);

/** Each shard hands its own best rows to the merge, so their sum has a limit. */
export function checkRankingSize({ top }: RankRequest, readings: number, shards: number): void {
  checkReadings('rank', readings);
  if (top === 'all' && readings > LIMITS.rowsPerRun) {
    throw new InputError(
      `top "all" could give ${readings} rows, and the limit is ${LIMITS.rowsPerRun}. Select less, or give a number.`,
    );
  }
  if (top !== 'all' && Math.min(readings, top * shards) > LIMITS.rowsPerRun) {
    throw new InputError(
      `top ${top} in each of ${shards} shards is over the limit of ${LIMITS.rowsPerRun} rows. Ask for fewer rows or shards.`,
    );
  }
}
