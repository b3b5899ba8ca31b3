import {
  DURATION_PATTERN,
  MAX_TIME,
  MINUTE,
  MIN_TIME,
  SECOND,
  type TimeRange,
  durationMs,
} from '#domain/light';
import { optional, param, z } from '../shell/search.js';

/** Fixed times, or the `last` so long until now. With neither, all time. */
export interface Period extends Partial<TimeRange> {
  last?: string;
}

/** For a route's search schema. */
export const periodParams = {
  from: param.whole,
  to: param.whole,
  last: optional(z.string().regex(DURATION_PATTERN)),
};

export const timesOf = ({ from, to, last }: Period, now: number): Partial<TimeRange> =>
  last ? { from: Math.max(now - durationMs(last), MIN_TIME), to: now } : { from, to };

/** The range with its own length on each side, or `leastMs` if that is more. */
export function withMargins({ from, to }: TimeRange, leastMs: number): TimeRange {
  const margin = Math.ceil(Math.max(to - from, leastMs));
  return { from: Math.max(from - margin, MIN_TIME), to: Math.min(to + margin, MAX_TIME) };
}

/** A round unit of time that is too small to see when a chart shows this range. */
export const grainOf = ({ from, to }: TimeRange) =>
  [MINUTE, SECOND].find((unit) => to - from >= 1000 * unit) ?? 1;
