// What the first stage hands to the second: each series' samples, and the blocks worth reading.
import { SampleScorer, type Stretch } from '#algorithms';
import type { RankRequest } from '#domain';
import type { IndexedBlock } from '../series-index.js';
import { limitOf } from './result.js';
import { type SampledSeries, splitDraws } from './sampler.js';

/**
 * A block's least and greatest values are readings, so enough of them set a score that the last row
 * will reach. Leaves out the blocks whose range of values cannot.
 */
export function dropHopelessBlocks(request: RankRequest, all: SampledSeries[]): void {
  const scorers = all.map(
    ({ draws, spread }) => new SampleScorer(splitDraws(request, draws), spread),
  );
  const scores: number[] = [];
  all.forEach(({ index }, i) => {
    for (const { start, count, min, max } of index.blocks) {
      if (start < 0 || start + count > index.count) continue;
      // A sampled row passes over itself, which can only raise its score.
      scores.push(scorers[i].score(min));
      if (max > min) scores.push(scorers[i].score(max));
    }
  });
  const floor = new Float64Array(scores).sort().at(-limitOf(request)) ?? -Infinity;
  all.forEach(({ index }, i) => {
    index.blocks = index.blocks.filter(({ min, max }) => scorers[i].bound(min, max) >= floor);
  });
}

const FIELDS = 8;

/** A list of objects takes ten times as long to save and load, and each shard needs few of them. */
export type Shortlisted = Omit<SampledSeries, 'index'> & { count: number; blocks: Float64Array };

export function shortlist({ index, ...sampled }: SampledSeries): Shortlisted {
  const blocks = new Float64Array(FIELDS * index.blocks.length);
  index.blocks.forEach(({ start, count, seriesId, first, last, born, min, max }, i) =>
    blocks.set([start, count, seriesId, first, last, born, min, max], FIELDS * i),
  );
  return { ...sampled, count: index.count, blocks };
}

/** With only the blocks that hold positions of the stretch. */
export function reopen(
  { count, blocks: all, ...sampled }: Shortlisted,
  { start, end }: Stretch,
): SampledSeries {
  const blocks: IndexedBlock[] = [];
  for (let at = 0; at < all.length && all[at] < end; at += FIELDS) {
    if (all[at] + all[at + 1] <= start) continue;
    blocks.push({
      start: all[at],
      count: all[at + 1],
      seriesId: all[at + 2],
      first: all[at + 3],
      last: all[at + 4],
      born: all[at + 5],
      min: all[at + 6],
      max: all[at + 7],
    });
  }
  return { ...sampled, index: { count, blocks } };
}
