// The default forecaster: clean, find the season, choose a step, blend models, and size the interval.
import { quantileSorted } from '../statistics.js';
import { blend } from './blend.js';
import { departure } from './departure.js';
import { type Grid, toGrid } from './grid.js';
import {
  DAY_MS,
  type History,
  cadenceOf,
  evenTimes,
  inUnit,
  interpolate,
  meanOf,
} from './history.js';
import { COVERAGE, errorSizes, halfWidths } from './intervals.js';
import { modelsFor } from './models/index.js';
import { monthlyClock } from './months.js';
import { study } from './study.js';

/** Fewer readings give no forecast. */
export const MIN_FORECAST_READINGS = 3;

/** A horizon in milliseconds gives at most this many points. */
export const MOST_FORECAST_POINTS = 500;

/** Models see at most this many steps, so readings are averaged where they are dense. */
const GRID_STEPS = 2700;
const STEPS_PER_SEASON = { least: 96, most: 288 };
const STEPS_PER_HORIZON = 150;
const LEAST_HISTORY_STEPS = 400;
const MOST_SEASONS_AHEAD = 400;
/** Without a season, a forecast runs on in a straight line from here. */
const MOST_PLAIN_STEPS = 2000;
const READINGS_FOR_SCATTER = 2000;

export interface Forecast {
  /** Evenly spaced times after the last reading. */
  t: Float64Array;
  v: Float64Array;
  /** The 90% interval. */
  lower: Float64Array;
  upper: Float64Array;
  stepMs: number;
  seasonMs: number | null;
  /** By falling weight. */
  models: { name: string; weight: number }[];
  /** Readings left out as spikes or as frozen. */
  outliers: number;
  /** Mean absolute errors from earlier origins. Naive repeats the last season, or else the last value. */
  backtest: { origins: number; error: number; naiveError: number };
}

/** Either so many readings, or a stretch of time at whatever step suits it. */
export type Horizon = { steps: number } | { ms: number };

export interface ForecastOptions {
  /** The time to count from, if later than the last reading. */
  after?: number;
  /** Null for none. By default it is detected. */
  seasonMs?: number | null;
}

/** Averaging readings to fit a long season costs detail, which only a long horizon repays. */
function suits(seasonMs: number, cadenceMs: number, aheadMs: number): boolean {
  const isRepaid = aheadMs >= seasonMs / (seasonMs > DAY_MS ? 8 : 48);
  return (
    aheadMs <= MOST_SEASONS_AHEAD * seasonMs &&
    (isRepaid || seasonMs <= STEPS_PER_SEASON.most * cadenceMs)
  );
}

function seasonalGrid(history: History, cadenceMs: number, aheadMs: number, seasonMs: number) {
  const readings = seasonMs / cadenceMs;
  const perStep = Math.max(
    Math.ceil(readings / STEPS_PER_SEASON.most),
    Math.floor(Math.min(aheadMs / cadenceMs, readings) / STEPS_PER_SEASON.least),
  );
  const period = Math.round(readings / perStep);
  if (period < 2 || aheadMs > MOST_SEASONS_AHEAD * seasonMs) return undefined;
  const grid = toGrid(history, {
    stepMs: seasonMs / period,
    cadenceMs,
    length: GRID_STEPS,
    period,
  });
  return { grid, period };
}

function plainGrid(history: History, cadenceMs: number, aheadMs: number) {
  const wantedMs = Math.min(
    aheadMs / STEPS_PER_HORIZON,
    (history.t.length * cadenceMs) / LEAST_HISTORY_STEPS,
  );
  const stepMs = cadenceMs * Math.max(Math.floor(wantedMs / cadenceMs), 1);
  return { grid: toGrid(history, { stepMs, cadenceMs, length: GRID_STEPS }), period: 0 };
}

/** How far single readings stray from the steps that average them. */
function scatterAbout(grid: Grid, { t, v }: History): number {
  const times = t.subarray(-READINGS_FOR_SCATTER).filter((time) => time >= grid.t[0]);
  const sizes = interpolate(grid, times).map((mean, i) => Math.abs(v.at(i - times.length)! - mean));
  return quantileSorted(sizes.sort(), COVERAGE);
}

/** The forecast on a grid's own steps, up to the time `until`. */
function forecastGrid({ grid, period }: { grid: Grid; period: number }, until: number) {
  const { v: y, known, stepMs } = grid;
  const steps = Math.ceil((until - grid.t.at(-1)!) / stepMs);
  const horizon = period ? steps : Math.min(steps, MOST_PLAIN_STEPS);
  const training = { y, known, period, horizon };
  const isDaily = Math.round(period * stepMs) === DAY_MS;
  const blended = blend(training, modelsFor(period, isDaily, horizon));
  if (!blended) return undefined;
  const departed = departure(training);
  const widths = halfWidths(training, blended.errors, blended.span);
  const values = departed?.values ?? blended.values;
  return {
    ...blended,
    grid,
    period,
    models: departed ? [{ name: departed.name, weight: 1 }] : blended.models,
    t: evenTimes(grid.t.at(-1)! + stepMs, stepMs, horizon),
    values,
    // Nothing tells whether a departure will last, so the interval also holds what was expected.
    widths: widths.map((width, h) => width + Math.abs(values[h] - blended.values[h])),
  };
}

function forecastEvenly(
  readings: History,
  horizon: Horizon,
  after: number,
  given: ForecastOptions['seasonMs'],
): Forecast | undefined {
  const cadenceMs = cadenceOf(readings.t);
  const steps = 'ms' in horizon ? Math.max(horizon.ms / cadenceMs, 1) : horizon.steps;
  const stride = 'ms' in horizon ? Math.ceil(steps / MOST_FORECAST_POINTS) : 1;
  const stepMs = stride * cadenceMs;
  const t = evenTimes(after + stepMs, stepMs, Math.ceil(steps / stride));
  const until = t.at(-1)!;
  const aheadMs = until - readings.t.at(-1)!;

  const {
    unit,
    trusted: history,
    seasonMs,
  } = study(readings, given === undefined ? (ms) => suits(ms, cadenceMs, aheadMs) : given);
  const seasonal = seasonMs ? seasonalGrid(history, cadenceMs, aheadMs, seasonMs) : undefined;
  const made =
    (seasonal && forecastGrid(seasonal, until)) ??
    forecastGrid(plainGrid(history, cadenceMs, aheadMs), until);
  if (!made) return undefined;

  const scatter = scatterAbout(made.grid, history);
  const v = interpolate({ t: made.t, v: made.values }, t);
  const widths = interpolate({ t: made.t, v: made.widths }, t).map((width) =>
    Math.hypot(Math.max(width, made.widths[0]), scatter),
  );
  // Rain, sunlight and counts rest on 0. A temperature that has merely stayed above it does not.
  const rests =
    history.v.every((value) => value >= 0) && history.v.indexOf(0) < history.v.lastIndexOf(0);
  const bound = (side: number) =>
    inUnit(
      v.map((value, i) => Math.max(value + side * widths[i], rests ? 0 : -Infinity)),
      unit,
    );
  const [error, naiveError] = inUnit(
    Float64Array.from([made.errors, made.naiveErrors], (trials) => meanOf(errorSizes(trials))),
    unit,
  );
  return {
    t,
    v: bound(0),
    lower: bound(-1),
    upper: bound(1),
    stepMs,
    seasonMs: made.period ? seasonMs : null,
    models: made.models,
    outliers: readings.t.length - history.t.length,
    backtest: { origins: made.errors.length, error, naiveError },
  };
}

/** Undefined when there are too few readings, or too few since a long gap. */
export function forecast(
  { t, v }: History,
  horizon: Horizon,
  { after = t.at(-1)!, seasonMs }: ForecastOptions = {},
): Forecast | undefined {
  if (t.length < MIN_FORECAST_READINGS) return undefined;
  const clock = monthlyClock(t);
  if (!clock) return forecastEvenly({ t, v }, horizon, after, seasonMs);
  const even = { t: t.map(clock.toEven), v };
  const made = forecastEvenly(even, horizon, clock.toEven(after), seasonMs);
  return made && { ...made, t: made.t.map(clock.toCalendar) };
}
