// The second stage of a ranking: score every reading against its series' samples, and merge.
import type { RankRequest } from '#domain';
import { type Stage, type StepContext, total } from '../analysis.js';
import { SCREEN_READINGS } from '../outliers/screen.js';
import { fetchWindows } from '../series-index.js';
import { type Piece, Scoring, skipsBlocks } from './pieces.js';
import { type Haul, rankResult } from './result.js';
import type { PartSummary, ScoreInput } from './sample.js';
import { type Shortlisted, reopen } from './shortlist.js';
import { SUMMARY_SERIES, itemsIn } from './spans.js';

interface ScoreOutput extends Haul {
  piecesRead: number;
  parts?: PartSummary[];
}

/** A share's pieces read less than this far beyond it. */
const MARGIN = 2 * SCREEN_READINGS;
const FIRST_PAGE = 24;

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
    let at = 0, size = skipsBlocks(request) ? FIRST_PAGE : pieces.length;
    at < pieces.length;
    at += size, size = 2 * size
  ) {
    for await (const page of fetchWindows(context, pieces.slice(at, at + size).filter(mayPlace))) {
      for (const [piece, stored] of page) {
        if (!mayPlace(piece)) continue;
        scoring.score(piece, stored);
        read++;
      }
    }
  }
  return read;
}

export const scoreStage: Stage<RankRequest, ScoreInput, ScoreOutput> = {
  async map(request, { spans, isScaled, earlier }, context) {
    const scoring = new Scoring(request);
    if (earlier) scoring.take(earlier.haul);
    let piecesRead = 0;
    for (const span of spans) {
      const part = await context.detail<Shortlisted[]>(0, span.part);
      const planned = [...itemsIn(span, part, ({ count }) => count)].flatMap(([series, share]) => {
        const around = { start: share.start - MARGIN, end: share.end + MARGIN };
        return scoring.plan(reopen(series, around), share, isScaled);
      });
      scoring.top.tighten();
      piecesRead += await scorePieces(request, planned, scoring, context);
    }
    return { output: { ...scoring.haul(), piecesRead, parts: earlier?.parts } };
  },

  reduce(request, outputs, context) {
    const parts = outputs[0].parts ?? [];
    const ids = parts.flatMap((part) => part.ids);
    const listed = ids.length <= SUMMARY_SERIES ? parts.flatMap((part) => part.series) : undefined;
    const blocksScored = total(outputs, (output) => output.piecesRead);
    return rankResult(request, outputs, ids, context, {
      series: total(parts, (part) => part.seriesWithReadings),
      readings: total(parts, (part) => part.readings),
      ...(skipsBlocks(request) && {
        blocksScored,
        // A block that two shards share is scored by both.
        blocksSkipped: Math.max(total(parts, (part) => part.blocks) - blocksScored, 0),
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
