// The second stage of a ranking: score every reading against its series' samples, and merge.
import { SampleScorer, residuals } from '#algorithms';
import {
  LIMITS,
  type RankRequest,
  type RankRow,
  type Readings,
  type Series,
  firstAtOrAfter,
} from '#domain';
import { ROWS_PER_PAGE, type Stage, type StepContext, total } from '../analysis.js';
import { type Window, blocksIn, readWindows, widen } from '../series-index.js';
import {
  SUMMARY_SERIES,
  type SampleOutput,
  type SampledSeries,
  type ScoreInput,
  reachOf,
  splitDraws,
} from './sample.js';
import { type RankedRows, TopRows, mergeRanked } from './top-rows.js';

/** Below this many readings, finding the range that needs no scoring costs more than it saves. */
const WORTH_PRUNING = 256;

interface ScoreOutput {
  rows: RankedRows;
  blocks: number;
  blocksRead: number;
  parts?: SampleOutput[];
}

/** The part of one block that a shard scores. The window also takes in its neighbours' edges. */
interface Piece extends Window {
  series: SampledSeries;
  scorer: SampleScorer;
  from: number;
  to: number;
  firstTime: number;
  /** No unsampled reading of the piece scores more. */
  bound: number;
}

const limitOf = ({ top }: RankRequest) => (top === 'all' ? LIMITS.rowsPerRun : top);

/** Offers the sampled rows, which are already known, and returns the pieces that hold the rest. */
function planPieces(
  request: RankRequest,
  part: SampledSeries[],
  span: { start: number; end: number },
  isScaled: boolean,
  top: TopRows,
): Piece[] {
  let offset = 0;
  return part.flatMap((series) => {
    const { index } = series;
    const start = Math.max(span.start - offset, 0);
    const end = Math.min(span.end - offset, index.count);
    offset += index.count;
    if (start >= end) return [];

    const spread = isScaled ? series.spread : 1;
    const scorer = new SampleScorer(splitDraws(request, series.draws), spread);
    const { position, t, v, score } = series.rows;
    for (let i = firstAtOrAfter(position, start); i < position.length && position[i] < end; i++) {
      top.offer(series.number, t[i], v[i], scorer.scale(score[i]));
    }
    return blocksIn(index, start, end).map((block) => {
      const from = Math.max(block.start, start);
      const to = Math.min(block.start + block.count, end);
      const bound = request.on === 'value' ? scorer.bound(block.min, block.max) : Infinity;
      const window = widen({ index, start: from, end: to }, reachOf(request));
      return {
        index,
        start: window.start,
        end: window.end,
        series,
        scorer,
        from,
        to,
        firstTime: block.first,
        bound,
      };
    });
  });
}

function scorePiece(request: RankRequest, piece: Piece, { t, v }: Readings, top: TopRows): void {
  const { series, scorer } = piece;
  const skipped = piece.from - piece.start;
  const xs = request.on === 'value' ? v : residuals(v, skipped, piece.to - piece.start);
  let [quietLow, quietHigh] = [Infinity, -Infinity];
  if (xs.length >= WORTH_PRUNING) {
    let [low, high] = [xs[0], xs[0]];
    for (let i = 1; i < xs.length; i++) {
      if (xs[i] < low) low = xs[i];
      if (xs[i] > high) high = xs[i];
    }
    [quietLow, quietHigh] = scorer.quietRange(low, high, top.threshold);
  }
  for (let i = 0; i < xs.length; i++) {
    if (xs[i] >= quietLow && xs[i] <= quietHigh) continue;
    const score = scorer.score(xs[i]);
    if (!top.admits(score, t[skipped + i])) continue;
    const { position } = series.rows;
    if (position[firstAtOrAfter(position, piece.from + i)] !== piece.from + i) {
      top.offer(series.number, t[skipped + i], v[skipped + i], score);
    }
  }
  top.tighten();
}

/** Takes the most promising pieces first, and passes over those that can no longer place a row. */
async function scorePieces(
  request: RankRequest,
  pieces: Piece[],
  top: TopRows,
  context: StepContext,
): Promise<number> {
  if (request.on === 'value') pieces.sort((a, b) => b.bound - a.bound || a.firstTime - b.firstTime);
  const mayPlace = ({ bound, firstTime }: Piece) => top.admits(bound, firstTime);
  let read = 0;
  // Small pages at first, as each may raise the threshold past the rest.
  for (let at = 0, size = 2; at < pieces.length; at += size, size = 2 * size) {
    for await (const page of readWindows(context, pieces.slice(at, at + size).filter(mayPlace))) {
      read += page.length;
      for (const [piece, readings] of page)
        if (mayPlace(piece)) scorePiece(request, piece, readings, top);
    }
  }
  return read;
}

async function* pagesOf(
  request: RankRequest,
  outputs: ScoreOutput[],
  ids: number[],
  context: StepContext,
) {
  const names = new Map<number, Series>();
  const name = async (page: [RankedRows, number][]): Promise<RankRow[]> => {
    const unnamed = new Set(
      page.map(([rows, i]) => ids[rows.series[i]]).filter((id) => !names.has(id)),
    );
    if (unnamed.size > 0)
      for (const series of await context.seriesByIds([...unnamed])) names.set(series.id, series);
    return page.map(([rows, i]) => {
      const { metric, tags } = names.get(ids[rows.series[i]])!;
      return { metric, tags, t: rows.t[i], v: rows.v[i], score: rows.score[i] };
    });
  };
  let left = limitOf(request);
  const page: [RankedRows, number][] = [];
  for (const row of mergeRanked(outputs.map(({ rows }) => rows))) {
    if (page.push(row) === ROWS_PER_PAGE) yield await name(page.splice(0));
    if (--left === 0) break;
  }
  if (page.length > 0) yield await name(page);
}

export const scoreStage: Stage<RankRequest, ScoreInput, ScoreOutput> = {
  async map(request, { spans, isScaled, parts }, context) {
    const top = new TopRows(limitOf(request));
    let blocks = 0;
    let blocksRead = 0;
    for (const span of spans) {
      const part = await context.detail<SampledSeries[]>(0, span.part);
      const pieces = planPieces(request, part, span, isScaled, top);
      top.tighten();
      blocks += pieces.length;
      blocksRead += await scorePieces(request, pieces, top, context);
    }
    return { output: { rows: top.sorted(), blocks, blocksRead, parts } };
  },

  async reduce(request, outputs, context) {
    const parts = outputs[0].parts ?? [];
    const ids = parts.flatMap((part) => part.ids);

    const readings = total(parts, (part) => part.readings);
    const listed = ids.length <= SUMMARY_SERIES ? parts.flatMap((part) => part.series) : undefined;
    const summary = {
      series: total(parts, (part) => part.seriesWithReadings),
      readings,
      rows: Math.min(readings, limitOf(request)),
      shards: outputs.length,
      blocksScored: total(outputs, (output) => output.blocksRead),
      blocksSkipped: total(outputs, (output) => output.blocks - output.blocksRead),
      spreads: listed?.map(({ metric, tags, spread }) => ({ metric, tags, spread })),
      sample:
        request.samples > 1
          ? undefined
          : listed?.flatMap(({ metric, tags, sample = [] }) =>
              sample.map((row) => ({ metric, tags, ...row })),
            ),
    };
    return { summary, pages: pagesOf(request, outputs, ids, context) };
  },
};
