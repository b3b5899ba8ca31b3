// The second stage of a ranking: score every reading against its series' samples, and merge.
import { type RankRequest, seeksFindings } from '#domain';
import { type Stage, type StepContext, total } from '../analysis.js';
import { readWindows } from '../series-index.js';
import { type Piece, Scoring, reachOf } from './pieces.js';
import { type Haul, rankResult } from './result.js';
import type { PartSummary, ScoreInput } from './sample.js';
import type { SampledSeries } from './sampler.js';
import { SUMMARY_SERIES, itemsIn } from './spans.js';

interface ScoreOutput extends Haul {
  pieces: number;
  piecesRead: number;
  parts?: PartSummary[];
}

/** Only then is a piece a block, whose range of values bounds its scores. */
const skipsBlocks = (request: RankRequest) => reachOf(request) === 0 && !seeksFindings(request);

/** Takes the most promising pieces first, and passes over those that can no longer place a row. */
async function scorePieces(
  request: RankRequest,
  pieces: Piece[],
  scoring: Scoring,
  context: StepContext,
): Promise<number> {
  if (skipsBlocks(request)) pieces.sort((a, b) => b.bound - a.bound || a.firstTime - b.firstTime);
  const mayPlace = ({ bound, firstTime }: Piece) => scoring.top.admits(bound, firstTime);
  let read = 0;
  // Small pages at first, as each may raise the threshold past the rest.
  for (
    let at = 0, size = skipsBlocks(request) ? 2 : pieces.length;
    at < pieces.length;
    at += size, size = 2 * size
  ) {
    for await (const page of readWindows(context, pieces.slice(at, at + size).filter(mayPlace))) {
      read += page.length;
      for (const [piece, readings] of page) if (mayPlace(piece)) scoring.score(piece, readings);
    }
  }
  return read;
}

export const scoreStage: Stage<RankRequest, ScoreInput, ScoreOutput> = {
  async map(request, { spans, isScaled, earlier }, context) {
    const scoring = new Scoring(request);
    if (earlier) scoring.take(earlier.haul);
    let pieces = 0;
    let piecesRead = 0;
    for (const span of spans) {
      const part = await context.detail<SampledSeries[]>(0, span.part);
      const planned = [...itemsIn(span, part, ({ index }) => index.count)].flatMap(
        ([series, share]) => scoring.plan(series, share, isScaled),
      );
      scoring.top.tighten();
      pieces += planned.length;
      piecesRead += await scorePieces(request, planned, scoring, context);
    }
    return { output: { ...scoring.haul(), pieces, piecesRead, parts: earlier?.parts } };
  },

  reduce(request, outputs, context) {
    const parts = outputs[0].parts ?? [];
    const ids = parts.flatMap((part) => part.ids);
    const listed = ids.length <= SUMMARY_SERIES ? parts.flatMap((part) => part.series) : undefined;
    return rankResult(request, outputs, ids, context, {
      series: total(parts, (part) => part.seriesWithReadings),
      readings: total(parts, (part) => part.readings),
      ...(skipsBlocks(request) && {
        blocksScored: total(outputs, (output) => output.piecesRead),
        blocksSkipped: total(outputs, (output) => output.pieces - output.piecesRead),
      }),
      spreads: listed?.map(({ metric, tags, spread }) => ({ metric, tags, spread })),
      sample:
        request.samples > 1
          ? undefined
          : listed?.flatMap(({ metric, tags, sample = [] }) =>
              sample.map((row) => ({ metric, tags, ...row })),
            ),
    });
  },
};
