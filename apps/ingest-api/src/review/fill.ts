// Finds the gaps that a fill is to close, and refuses those that a straight line would misrepresent.
import { median } from '#algorithms';
import {
  type Fill,
  GAP_STEPS,
  HOUR,
  InputError,
  type Readings,
  type SeriesRange,
  type TimeRange,
  durationMs,
  formatDuration,
  overlaps,
  withoutRejected,
} from '#domain';
import { type Sql, readRanges, rejectedOf } from '#storage';

const READINGS_FOR_STEP = 200;
const SHORT_GAP = { ms: 6 * HOUR, fewestSteps: 4, mostSteps: 1000 };
/** A fill is drawn afresh for every read, so it must stay cheap. */
const MAX_STEPS = 20_000;

const iso = (t: number) => new Date(t).toISOString();

async function read(db: Sql, range: SeriesRange): Promise<Readings> {
  const { value } = await readRanges(db, [range]).next();
  return (value as { readings: Readings }).readings;
}

async function usualStep(db: Sql, { series, to }: SeriesRange): Promise<number> {
  const { t } = await read(db, { series, from: to, to, history: READINGS_FOR_STEP });
  if (t.length < 2)
    throw new InputError(`There are too few readings before ${iso(to)} to tell their spacing`);
  return Math.round(median(t.subarray(1).map((time, i) => time - t[i])));
}

/** Covers each gap that touches the range, whole. Rejected readings count as missing. */
export async function planFill(db: Sql, range: SeriesRange, maxGap?: string): Promise<Fill> {
  const step = await usualStep(db, range);
  const { ms, fewestSteps, mostSteps } = SHORT_GAP;
  const longest = maxGap
    ? durationMs(maxGap)
    : Math.min(Math.max(ms, fewestSteps * step), mostSteps * step);
  if (Math.max(range.to - range.from, longest) > MAX_STEPS * step) {
    throw new InputError(
      `The range and maxGap may each span ${MAX_STEPS} readings, which here is ${formatDuration(MAX_STEPS * step)}`,
    );
  }
  const around = { ...range, from: range.from - longest, to: range.to + longest };
  const [rejected] = await rejectedOf(db, [around]);
  const { t } = withoutRejected(await read(db, around), rejected);

  const between = (before: number, after: number): TimeRange => ({ from: before + 1, to: after });
  const gaps = Array.from(t.subarray(1), (after, i) => between(t[i], after)).filter(
    (gap) => gap.to - gap.from + 1 >= GAP_STEPS * step && overlaps(gap, range),
  );
  const tooLong = gaps.find(({ from, to }) => to - from >= longest);
  if (tooLong || gaps.length === 0) {
    throw new InputError(
      tooLong
        ? `The gap from ${iso(tooLong.from - 1)} to ${iso(tooLong.to)} is longer than ${formatDuration(longest)}. Raise maxGap if a straight line will do.`
        : `This range has no gap of up to ${formatDuration(longest)} with a good reading on each side. Readings come every ${formatDuration(step)}.`,
    );
  }
  return { from: gaps[0].from, to: gaps.at(-1)!.to, step };
}
