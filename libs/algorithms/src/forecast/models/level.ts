// Models that expect the series to stay where it is.
import { median } from '../../statistics.js';
import { exponentialSmoothing } from '../smoothing.js';
import type { Model } from './model.js';

export const lastValue: Model = {
  needs: 1,
  start:
    ({ y }) =>
    (origin, out) =>
      out.fill(y[origin - 1]),
};

export const smoothedLevel = (alpha: number): Model => ({
  needs: 2,
  start({ y }) {
    const levels = exponentialSmoothing(y, alpha);
    return (origin, out) => out.fill(levels[origin - 1]);
  },
});

export const usualLevel: Model = {
  needs: 2,
  start:
    ({ y, horizon }) =>
    (origin, out) =>
      out.fill(median(y.subarray(0, origin).subarray(-Math.max(4 * horizon, 100)))),
};
