// Cleaned values and flags, worked out from raw readings and the ranges stored beside them.
import {
  allocateReadings,
  firstAtOrAfter,
  mergeReadings,
  sliceReadings,
  within,
} from '../readings.js';
import type { Readings } from '../series.js';
import { type TimeRange, timeRange } from '../time.js';
import { type FlagSpan, firstSpanAfter, flagSpans, latestWins, overlaps } from './spans.js';

/** What a logger or a site visit says of a range. */
export interface Flag extends TimeRange {
  flag: string;
  /** Cleaned values leave the range out, unless a person accepts it. */
  rejects: boolean;
}

/** Adds an offset that runs in a straight line from `startOffset` at `from` to `endOffset` at `to`. */
export interface Drift extends TimeRange {
  startOffset: number;
  endOffset: number;
}

/** Draws straight lines across the gaps between the readings at `from - 1` and at `to`. */
export interface Fill extends TimeRange {
  step: number;
}

/** A review that is in force. */
export type Decision =
  | (TimeRange & { action: 'accept' | 'reject' })
  | (Drift & { action: 'drift' })
  | (Fill & { action: 'fill' });

/** All that review says of one series. */
export interface SeriesReview {
  /** In time order, with no overlaps. */
  rejected: TimeRange[];
  drifts: Drift[];
  /** Values for the filled gaps. */
  filled: Readings;
  /** In time order, with no overlaps. */
  flags: FlagSpan[];
}

export const UNREVIEWED: SeriesReview = {
  rejected: [],
  drifts: [],
  filled: allocateReadings(0),
  flags: [],
};

/** A reading is missing where two lie this many steps apart. */
export const GAP_STEPS = 1.5;

/** Gives `readings` itself when none of them is rejected. */
export function withoutRejected(readings: Readings, rejected: readonly TimeRange[]): Readings {
  const { t, v } = readings;
  let span = firstSpanAfter(rejected, t[0]);
  if (!(rejected[span]?.from <= t.at(-1)!)) return readings;
  const kept = allocateReadings(t.length);
  let count = 0;
  for (let i = 0; i < t.length; i++) {
    while (span < rejected.length && rejected[span].to <= t[i]) span++;
    if (span < rejected.length && rejected[span].from <= t[i]) continue;
    kept.t[count] = t[i];
    kept.v[count++] = v[i];
  }
  return sliceReadings(kept, 0, count);
}

function corrected({ t, v }: Readings, drifts: Drift[]): Readings {
  const applied = drifts.filter((drift) => overlaps(drift, { from: t[0], to: t.at(-1)! + 1 }));
  if (applied.length > 0) v = v.slice();
  for (const { from, to, startOffset, endOffset } of applied) {
    for (let i = firstAtOrAfter(t, from); t[i] < to; i++)
      v[i] += startOffset + (endOffset - startOffset) * ((t[i] - from) / (to - from));
  }
  return { t, v };
}

/**
 * Drops rejected readings, corrects drift and fills gaps, leaving `readings` untouched. They are
 * all of the series' raw readings in `page`, so pages that tile a range clean it as one call would.
 */
export function cleanReadings(
  readings: Readings,
  { rejected, drifts, filled }: SeriesReview,
  page: TimeRange = timeRange(),
): Readings {
  return mergeReadings(
    corrected(withoutRejected(readings, rejected), drifts),
    within(filled, page),
  );
}

/** The readings that a fill is drawn from. */
export const reachOf = ({ from, to }: TimeRange): TimeRange => ({ from: from - 1, to: to + 1 });

/** Evenly spaced values on the straight line across each gap. */
function fillGaps({ t, v }: Readings, step: number): Readings {
  const [times, values]: number[][] = [[], []];
  for (let i = 1; i < t.length; i++) {
    const gap = t[i] - t[i - 1];
    const steps = gap < GAP_STEPS * step ? 1 : Math.round(gap / step);
    for (let n = 1; n < steps; n++) {
      times.push(t[i - 1] + Math.round((gap * n) / steps));
      values.push(v[i - 1] + ((v[i] - v[i - 1]) * n) / steps);
    }
  }
  return { t: Float64Array.from(times), v: Float64Array.from(values) };
}

/** Where accepting and rejecting overlap, a person outranks a flag, and then the newest wins. */
function judgedSpans(flags: Flag[], decisions: Decision[]) {
  return latestWins([
    ...flags
      .filter(({ rejects }) => rejects)
      .map(({ from, to }) => ({ from, to, flag: 'rejected' })),
    ...decisions
      .filter(({ action }) => action === 'accept' || action === 'reject')
      .map(({ from, to, action }) => ({ from, to, flag: `${action}ed` })),
  ]);
}

const isRejection = ({ flag }: { flag: string }) => flag === 'rejected';

export function rejectedSpans(flags: Flag[], decisions: Decision[]): TimeRange[] {
  return judgedSpans(flags, decisions).filter(isRejection);
}

/**
 * `decisions` come oldest first. `around` has the raw readings in each fill's reach: fills are drawn
 * from those afresh, so that they follow late readings and later decisions.
 */
export function seriesReview(
  flags: Flag[],
  decisions: Decision[],
  around: ReadonlyMap<Fill, Readings> = new Map(),
): SeriesReview {
  if (flags.length + decisions.length === 0) return UNREVIEWED;
  const judged = judgedSpans(flags, decisions);
  const rejected = judged.filter(isRejection);
  const drifts = decisions.filter((decision) => decision.action === 'drift');
  let { filled } = UNREVIEWED;
  const standing = decisions.flatMap((decision, i) => {
    const raw = decision.action === 'fill' && around.get(decision);
    if (!raw) return [];
    const later = rejectedSpans([], decisions.slice(i));
    const values = fillGaps(corrected(withoutRejected(raw, rejected), drifts), decision.step);
    return [{ from: decision.from, to: decision.to, values: withoutRejected(values, later) }];
  });
  for (const span of latestWins(standing))
    filled = mergeReadings(filled, within(span.values, span));
  return {
    rejected,
    drifts,
    filled,
    flags: flagSpans([
      ...flags,
      ...judged,
      ...drifts.map(({ from, to }) => ({ from, to, flag: 'drift-corrected' })),
      ...Array.from(filled.t, (t) => ({ from: t, to: t + 1, flag: 'filled' })),
    ]),
  };
}
