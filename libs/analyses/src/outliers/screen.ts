// What deserves attention in a series, whatever its ranking: jumps and frozen stretches.
import { RESIDUAL_REACH, type Stretch, difference, excursions, frozenStretches } from '#algorithms';
import type { Readings } from '#domain';
import type { SeriesIndex, Window } from '../series-index.js';
import { type Fragment, short, timesOf } from './fragments.js';

/** A series is judged this many readings at a time, among them and some before. */
export const SCREEN_READINGS = 16_384;
const EARLIER_READINGS = 2000;

/** The readings that it takes to judge those of `own`. */
export interface ScreenWindow extends Window {
  own: Stretch;
}

export function screenWindow(index: SeriesIndex, own: Stretch): ScreenWindow {
  const start = Math.max(own.start - EARLIER_READINGS, 0);
  return { index, start, end: Math.min(own.end + RESIDUAL_REACH, index.count), own };
}

function placed(
  series: number,
  window: Window,
  { t, v }: Readings,
  stretch: Stretch,
  peak: number,
) {
  const [start, end] = [window.start + stretch.start, window.start + stretch.end];
  return { subject: series, series, start, end, ...timesOf(t, stretch), t: t[peak], v: v[peak] };
}

export function frozenIn(series: number, window: ScreenWindow, readings: Readings): Fragment[] {
  const { v } = readings;
  const from = window.own.start - window.start;
  const fragment = (stretch: Stretch, weight: number): Fragment => ({
    ...placed(series, window, readings, stretch, stretch.start),
    type: 'frozen',
    gapMs: 0,
    weight,
    score: weight * (stretch.end - stretch.start),
    reason: 'It repeated one value, which this series does not usually do',
  });
  const fragments = frozenStretches(v, from).map((stretch) => fragment(stretch, 1));
  // No finding in itself, this lengthens one that began too long ago to be judged here.
  let end = from;
  while (from > 0 && end < v.length && v[end] === v[0]) end++;
  if (end > from && v[from - 1] === v[0]) fragments.push(fragment({ start: from - 1, end }, 0));
  return fragments;
}

export function jumpsIn(series: number, window: ScreenWindow, readings: Readings): Fragment[] {
  const { t, v } = readings;
  return excursions(t, v, window.own.start - window.start).map(
    ({ peak, base, usualStep, ...stretch }) => {
      const score = Math.min(Math.abs(difference(v[peak], base)) / usualStep, Number.MAX_VALUE);
      return {
        ...placed(series, window, readings, stretch, peak),
        type: 'outlier',
        weight: 1,
        score,
        reason: `It jumped from ${base} to ${v[peak]}, where its other steps stay within ${short(usualStep)}`,
      };
    },
  );
}
