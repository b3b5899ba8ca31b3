import { DURATION_PATTERN, MIN_TIME, type TimeRange, durationMs } from '#domain/light';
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
