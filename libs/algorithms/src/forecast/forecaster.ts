import { median } from '../statistics.js';

/** Fewer readings give no forecast. */
export const MIN_FORECAST_READINGS = 3;

/** Readings in rising time order, with no time repeated. Gaps and uneven times are fine. */
export interface History {
  t: Float64Array;
  v: Float64Array;
}

export interface Forecast {
  /** Evenly spaced times after the last reading. */
  t: Float64Array;
  v: Float64Array;
  /** The 90% interval. */
  lower: Float64Array;
  upper: Float64Array;
  stepMs: number;
  seasonMs: number | null;
}

/** Either so many readings, or a stretch of time at whatever step suits it. */
export type Horizon = { steps: number } | { ms: number };

/** Undefined when there are too few readings. */
export function forecast({ t, v }: History, horizon: Horizon): Forecast | undefined {
  const n = t.length;
  if (n < MIN_FORECAST_READINGS) return undefined;
  const cadence = median(t.subarray(1).map((time, i) => time - t[i]));
  const stepMs = 'ms' in horizon ? Math.max(cadence, Math.ceil(horizon.ms / 200)) : cadence;
  const steps = 'ms' in horizon ? Math.ceil(horizon.ms / stepMs) : horizon.steps;
  const from = Math.max(n - 1 - Math.ceil((steps * stepMs) / cadence), 0);
  const slope = (v[n - 1] - v[from]) / (t[n - 1] - t[from]);
  const times = Float64Array.from({ length: steps }, (_, h) => t[n - 1] + (h + 1) * stepMs);
  const values = times.map((time) => v[n - 1] + slope * (time - t[n - 1]));
  return { t: times, v: values, lower: values, upper: values, stepMs, seasonMs: null };
}
