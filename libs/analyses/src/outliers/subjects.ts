// What a method judges as a whole: one series, or the series of one source.
import type { Stretch } from '#algorithms';
import {
  InputError,
  RANK_LIMITS,
  type RankRequest,
  type Series,
  type SeriesRange,
  quote,
  ranksSources,
} from '#domain';
import { type Catalog, evenSpans } from '../analysis.js';
import { cutsIn, itemsIn, shardsFor } from '../rank/spans.js';
import type { SeriesIndex } from '../series-index.js';
import { SCREEN_READINGS } from './screen.js';

const SERIES_PER_PART = 1000;
/** A subject with no more readings than this is held in memory, and so read only once. */
const READINGS_PER_PIECE = 250_000;
/** One shard merges the summaries of all of a subject's pieces. */
const MOST_PIECES = 16;
const READINGS_PER_TABLE = 1_000_000;

export interface NumberedRange extends SeriesRange {
  /** Its place among the run's series. */
  number: number;
}

export interface Member {
  series: Series;
  number: number;
  index: SeriesIndex;
}

export interface Subject {
  members: Member[];
  /** The member with the most readings, whose times and positions are the subject's. */
  lead: Member;
}

/** Pieces and their tables depend on the subject alone, so sums come out the same in any sharding. */
export interface Piece extends Stretch {
  subject: Subject;
}

export const countOf = ({ lead }: Subject) => lead.index.count;

export const tableRows = ({ members }: Subject) =>
  Math.min(SCREEN_READINGS, Math.ceil(READINGS_PER_TABLE / members.length));

function pieceRows(subject: Subject): number {
  const rows = Math.max(
    READINGS_PER_PIECE / subject.members.length,
    countOf(subject) / MOST_PIECES,
  );
  return Math.ceil(rows / tableRows(subject)) * tableRows(subject);
}

export const isSplit = (subject: Subject) => countOf(subject) > pieceRows(subject);

export function piecesIn(span: Stretch, subjects: Subject[]): Piece[] {
  return [...itemsIn(span, subjects, countOf)].flatMap(([subject, share]) =>
    Array.from(cutsIn(share, pieceRows(subject), countOf(subject)), (cut) => ({ ...cut, subject })),
  );
}

/** Each part's groups of series. */
export async function planSubjects(
  request: RankRequest,
  catalog: Catalog,
): Promise<NumberedRange[][][]> {
  const ranges = await catalog.select(request.select, request);
  const groups = new Map<string | number, NumberedRange[]>();
  ranges.forEach((range, number) => {
    const key = ranksSources(request) ? range.series.source : number;
    if (!groups.has(key)) groups.set(key, []);
    if (groups.get(key)!.push({ ...range, number }) <= RANK_LIMITS.seriesPerSource) return;
    throw new InputError(
      `The source ${quote(range.series.source)} has over ${RANK_LIMITS.seriesPerSource} selected series, too many to rank together. Select fewer metrics.`,
    );
  });
  const all = [...groups.values()];
  const parts = shardsFor(ranges.length, SERIES_PER_PART, request.shards);
  return evenSpans(all.length, parts).map(({ start, end }) => all.slice(start, end));
}
