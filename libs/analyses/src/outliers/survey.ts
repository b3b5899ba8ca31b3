// The first stages of a method that needs a summary of each subject: count the readings, summarise
// the pieces of those subjects that are too long for one shard, and merge them.
import type { RankRequest } from '#domain';
import { type Mapped, type Stage, type StepContext, total } from '../analysis.js';
import { type Span, checkRankingSize, shardsFor, shareOut } from '../rank/spans.js';
import { indexSeries } from '../series-index.js';
import type { Tally } from './method.js';
import { methodOf } from './methods.js';
import {
  type NumberedRange,
  type Piece,
  type Subject,
  countOf,
  isSplit,
  piecesIn,
} from './subjects.js';
import { readTables } from './tables.js';

const READINGS_PER_SHARD = 2_000_000;
const ROWS_PER_SHARD = 500_000;

export interface Part {
  /** Each selected series' number and id. */
  ids: [number, number][];
  series: number;
  subjects: number;
  readings: number;
  /** The positions of all its subjects, and of those that are split. */
  positions: number;
  splitPositions: number;
}

/** For each split subject, by its lead's number, the shards that saved a summary of it. */
type SavedIn = Map<number, number[]>;
const SAVED_BY = { summarise: 1, merge: 2 };

export interface JudgeInput {
  spans: Span[];
  subjects: number;
  savedIn: SavedIn;
  /** Only the first shard of a stage carries these on. */
  parts?: Part[];
}

type SavedPieces = { number: number; saved: unknown }[];

export const countStage: Stage<RankRequest, NumberedRange[][], Part> = {
  async map(_, groups, context) {
    const indexes = await indexSeries(context, groups.flat());
    let next = 0;
    const subjects = groups.flatMap((group): Subject[] => {
      const members = group
        .map(({ series, number }) => ({ series, number, index: indexes[next++] }))
        .filter(({ index }) => index.count > 0);
      if (members.length === 0) return [];
      return [{ members, lead: members.reduce((a, b) => (b.index.count > a.index.count ? b : a)) }];
    });
    const output = {
      ids: groups.flat().map(({ number, series }): [number, number] => [number, series.id]),
      series: total(subjects, ({ members }) => members.length),
      subjects: subjects.length,
      readings: total(indexes, ({ count }) => count),
      positions: total(subjects, countOf),
      splitPositions: total(subjects.filter(isSplit), countOf),
    };
    return { output, detail: subjects };
  },

  async reduce(request, parts) {
    checkRankingSize(
      request,
      total(parts, (part) => part.positions),
      judgeShards(request, parts),
    );
    // Whatever was asked for, there are enough shards to keep each one's summaries small.
    const shards = shardsFor(
      total(parts, (part) => part.readings),
      READINGS_PER_SHARD,
      request.shards,
    );
    const shares = shareOut(
      parts.map((part) => part.splitPositions),
      shards,
    );
    return shares.map((spans, shard) => ({ spans, parts: shard === 0 ? parts : undefined }));
  },
};

function judgeShards({ shards, top }: RankRequest, parts: Part[]): number {
  const readings = total(parts, (part) => part.readings);
  return (
    shards ?? shardsFor(readings, top === 'all' ? ROWS_PER_SHARD : READINGS_PER_SHARD, parts.length)
  );
}

interface Share {
  spans: Span[];
  parts?: Part[];
}

/** A share, with the lead's number of each subject that its shard saved a summary of. */
type Summarised = Share & { numbers: number[] };

function shardsBySubject(outputs: Summarised[]): SavedIn {
  const savedIn: SavedIn = new Map();
  outputs.forEach(({ numbers }, shard) => {
    for (const number of numbers) savedIn.set(number, [...(savedIn.get(number) ?? []), shard]);
  });
  return savedIn;
}

/** Saves the summaries that `summarise` makes of the pieces in a share. */
async function summariseShare(
  { spans, parts }: Share,
  context: StepContext,
  summarise: (piece: Piece) => Promise<Tally | undefined>,
): Promise<Mapped<Summarised>> {
  const detail: SavedPieces = [];
  for (const span of spans) {
    const subjects = await context.detail<Subject[]>(0, span.part);
    for (const piece of piecesIn(span, subjects.filter(isSplit))) {
      const tally = await summarise(piece);
      if (tally) detail.push({ number: piece.subject.lead.number, saved: tally.save() });
    }
  }
  const numbers = [...new Set(detail.map(({ number }) => number))];
  return { output: { spans, parts, numbers }, detail };
}

/** Takes in what the shards of a stage saved of a subject. */
export async function absorbSaved(
  tally: Tally,
  { lead }: Subject,
  stage: keyof typeof SAVED_BY,
  savedIn: SavedIn,
  context: StepContext,
): Promise<void> {
  for (const shard of savedIn.get(lead.number)!) {
    for (const { number, saved } of await context.detail<SavedPieces>(SAVED_BY[stage], shard))
      if (number === lead.number) tally.absorb(saved);
  }
}

export const summariseStage: Stage<RankRequest, Share, Summarised> = {
  map(request, share, context) {
    const method = methodOf(request);
    return summariseShare(share, context, async (piece) => {
      const tally = method(piece.subject);
      for await (const table of readTables(request, context, [piece])) tally.add(table);
      return tally;
    });
  },

  async reduce(_, outputs) {
    const savedIn = shardsBySubject(outputs);
    return outputs.map(({ spans, parts }) => ({ spans, parts, savedIn }));
  },
};

/** The shard with a subject's first piece merges all of them. */
export const mergeStage: Stage<RankRequest, Share & { savedIn: SavedIn }, Summarised> = {
  map(request, share, context) {
    const method = methodOf(request);
    return summariseShare(share, context, async ({ subject, start }) => {
      if (start > 0) return undefined;
      const tally = method(subject);
      await absorbSaved(tally, subject, 'summarise', share.savedIn, context);
      const whole = { subject, start, end: countOf(subject) };
      await tally.refine?.(() => readTables(request, context, [whole]));
      return tally;
    });
  },

  async reduce(request, outputs): Promise<JudgeInput[]> {
    const parts = outputs[0].parts!;
    const savedIn = shardsBySubject(outputs);
    const subjects = total(parts, (part) => part.subjects);
    const shares = shareOut(
      parts.map((part) => part.positions),
      judgeShards(request, parts),
    );
    return shares.map((spans, shard) => ({
      spans,
      subjects,
      savedIn,
      parts: shard === 0 ? parts : undefined,
    }));
  },
};
