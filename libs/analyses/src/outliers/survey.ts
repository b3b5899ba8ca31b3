// The first two stages of a method that needs a summary of each subject: count the readings, then
// summarise the pieces of those subjects that are too long for one shard.
import type { RankRequest } from '#domain';
import { type Stage, total } from '../analysis.js';
import { type Span, checkRowCount, shardsFor, shareOut } from '../rank/spans.js';
import { indexSeries } from '../series-index.js';
import { methodOf } from './methods.js';
import { type NumberedRange, type Subject, countOf, isSplit, piecesIn } from './subjects.js';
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

export interface JudgeInput {
  spans: Span[];
  subjects: number;
  /** For each split subject, by its lead's number, the shards that saved its pieces' summaries. */
  savedIn: Map<number, number[]>;
  /** Only the first shard of a stage carries these on. */
  parts?: Part[];
}

export type SavedPieces = { number: number; saved: unknown }[];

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
    checkRowCount(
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

export const summariseStage: Stage<
  RankRequest,
  { spans: Span[]; parts?: Part[] },
  { numbers: number[]; parts?: Part[] }
> = {
  async map(request, { spans, parts }, context) {
    const method = methodOf(request);
    const detail: SavedPieces = [];
    for (const span of spans) {
      const subjects = await context.detail<Subject[]>(0, span.part);
      for (const piece of piecesIn(span, subjects.filter(isSplit))) {
        const tally = method(piece.subject);
        for await (const table of readTables(request, context, [piece])) tally.add(table);
        detail.push({ number: piece.subject.lead.number, saved: tally.save() });
      }
    }
    return { output: { numbers: [...new Set(detail.map(({ number }) => number))], parts }, detail };
  },

  async reduce(request, outputs): Promise<JudgeInput[]> {
    const parts = outputs[0].parts!;
    const savedIn = new Map<number, number[]>();
    outputs.forEach(({ numbers }, shard) => {
      for (const number of numbers) savedIn.set(number, [...(savedIn.get(number) ?? []), shard]);
    });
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
