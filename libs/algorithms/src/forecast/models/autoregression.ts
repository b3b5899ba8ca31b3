// Regresses each step on earlier values and on running profiles of the season, and feeds each
// forecast back in for the next.
import { changes, meanOf } from '../history.js';
import { addRow, createFactor, solve } from '../least-squares.js';
import type { Model, Training } from './model.js';
import { dot } from '../../statistics.js';

/** An exponentially smoothed value for each place in a cycle. A cycle of 1 step is a level. */
export interface Profile {
  cycle: number;
  alpha: number;
}

export interface Terms {
  /** Each above 1: all terms are measured from the last value. */
  lags: number[];
  /** Each is read a step early and a step late too, which lets the season's timing drift. */
  profiles?: Profile[];
  /** Adds how far the series has lately stood from the last profile. */
  offset?: boolean;
  /** Steps over which a row's weight halves. */
  halfLife: number;
}

const RIDGE = 0.1;
const HALF_LIVES_KEPT = 5;
const STEPS_PER_REFIT = 48;
const ROWS_FOR_USUAL_ERROR = 100;

/** The values so far and what follows from them. Forecasts are written in, and later overwritten. */
class Tracks {
  readonly y: Float64Array;
  private readonly profiles: (Profile & { values: Float64Array })[];
  private readonly offsets: Float64Array;

  constructor(
    private readonly terms: Terms,
    private readonly period: number,
    length: number,
  ) {
    this.y = new Float64Array(length);
    this.offsets = new Float64Array(length + 1);
    this.profiles = (terms.profiles ?? []).map((profile) => ({
      ...profile,
      values: new Float64Array(length + profile.cycle),
    }));
  }

  /** Each profile takes the value in at its place in the next cycle. */
  put(t: number, value: number): void {
    const { profiles, period, offsets } = this;
    this.y[t] = value;
    for (let i = 0; i < profiles.length; i++) {
      const { cycle, alpha, values } = profiles[i];
      const rate = Math.max(alpha, 1 / (Math.floor(t / cycle) + 1));
      values[t + cycle] = values[t] + rate * (value - values[t]);
    }
    // Until the first and longest cycle has come round once, the last profile stands in for it.
    if (profiles.length > 1 && t + period < profiles[0].cycle)
      profiles[0].values[t + period] = profiles.at(-1)!.values[t + period];
    if (this.terms.offset && t >= period) {
      const offset = value - profiles.at(-1)!.values[t];
      offsets[t + 1] = offsets[t] + ((offset - offsets[t]) * 2) / period;
    }
  }

  fill(row: Float64Array, t: number): void {
    const { y, terms } = this;
    const last = y[t - 1];
    let at = 0;
    for (const lag of terms.lags) row[at++] = y[t - lag] - last;
    for (const { cycle, values } of this.profiles) {
      row[at++] = values[t] - last;
      if (cycle === 1) continue;
      row[at++] = values[t - 1] - last;
      row[at++] = values[t + 1] - last;
    }
    if (terms.offset) row[at] = this.offsets[t];
  }
}

export function autoregression(period: number, terms: Terms): Model {
  const { lags, profiles = [], offset, halfLife } = terms;
  const size = profiles.reduce(
    (sum, { cycle }) => sum + (cycle > 1 ? 3 : 1),
    lags.length + (offset ? 1 : 0),
  );
  const firstRow = Math.max(...lags, profiles.length > 0 ? 2 * period + 1 : 0);

  function start({ y, known, horizon }: Training) {
    const tracks = new Tracks(terms, period, y.length + horizon);
    const surprises = changes(changes(y.subarray(0, firstRow + 2 * size)), period || 1);
    const factor = createFactor(size + 1, RIDGE * meanOf(surprises, (step) => step * step) + 1e-18);
    const row = new Float64Array(size + 1);
    let coefficients: Float64Array | undefined;
    let [t, rows, usualError] = [0, 0, 0];

    // Rows that the fit so far misses by more than usual count for less, as in Huber's estimator.
    function learn(): void {
      tracks.fill(row, t);
      row[size] = y[t] - y[t - 1];
      if (rows >= 2 * size && rows % STEPS_PER_REFIT === 0) coefficients = solve(factor);
      const expected = coefficients ? dot(coefficients, row) : y[t - period] - y[t - period - 1];
      const error = Math.abs(row[size] - expected);
      usualError += (error - usualError) / Math.min(++rows, ROWS_FOR_USUAL_ERROR);
      const trust = error > usualError ? usualError / error : 1;
      addRow(factor, row, trust * 2 ** ((t - y.length) / halfLife));
    }

    return (origin: number, out: Float64Array) => {
      const from = Math.max(firstRow, origin - HALF_LIVES_KEPT * halfLife);
      for (; t < origin; t++) {
        if (t >= from && known[t] && known[t - 1]) learn();
        tracks.put(t, y[t]);
      }
      const fitted = solve(factor);
      for (let h = 0; h < out.length; h++) {
        tracks.fill(row, origin + h);
        out[h] = tracks.y[origin + h - 1] + dot(fitted, row);
        tracks.put(origin + h, out[h]);
      }
    };
  }
  return { needs: firstRow + 2 * size, start };
}
