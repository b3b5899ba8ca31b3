// Splits readings at any times into trend, season and remainder.
import { decompose } from './decomposition.js';
import { toGrid } from './grid.js';
import { type History, inUnit, interpolate, meanOf } from './history.js';
import { monthlyClock } from './months.js';
import { movingAverage } from './smoothing.js';
import { study } from './study.js';

/** Past this, readings are averaged: a few that lie years apart must not cost a step a second. */
const MOST_STEPS = 500_000;
const MOST_STEPS_PER_SEASON = 1440;
/** With no season, the trend is an average over this share of the readings. */
const TREND_SHARE = 0.1;

export interface Components {
  seasonMs: number | null;
  trend: Float64Array;
  season: Float64Array;
  remainder: Float64Array;
  /** From 0 to 1: the share of the variance of part and remainder that the part explains. */
  trendStrength: number;
  seasonStrength: number;
}

function variance(values: Float64Array): number {
  const mean = meanOf(values);
  return meanOf(values, (value) => (value - mean) ** 2);
}

function strength(part: Float64Array, remainder: Float64Array): number {
  const both = variance(part.map((value, i) => value + remainder[i]));
  return both > 1e-24 ? Math.max(1 - variance(remainder) / both, 0) : 0;
}

function seasonalParts(history: History, cadenceMs: number, seasonMs: number, times: Float64Array) {
  const spanMs = times.at(-1)! - times[0];
  const finestMs = Math.max(cadenceMs, spanMs / MOST_STEPS, seasonMs / MOST_STEPS_PER_SEASON);
  const period = Math.round(seasonMs / finestMs);
  if (period < 2) return undefined;
  const grid = toGrid(history, { stepMs: seasonMs / period, cadenceMs, length: Infinity, period });
  if (grid.v.length < Math.max(1.5 * period, period + 2)) return undefined;
  const { trend, profile } = decompose(grid.v, period, grid.known);
  return {
    trend: interpolate({ t: grid.t, v: trend }, times),
    season: interpolate({ t: grid.t, v: trend.map((_, i) => profile[i % period]) }, times),
  };
}

function plainParts({ t, v }: History, times: Float64Array) {
  const shape = { window: Math.max(Math.round(TREND_SHARE * t.length), 3), centred: true };
  // Each average stands at its readings' mean time, so a straight line stays one to its ends.
  const since = (all: Float64Array) => all.map((time) => time - times[0]);
  const means = { t: movingAverage(since(t), shape), v: movingAverage(v, shape) };
  return { trend: interpolate(means, since(times)), season: new Float64Array(times.length) };
}

/**
 * The parts add up to the values, and spikes go wholly to the remainder. Needs three readings.
 * Undefined when they span under one and a half of the season given, or have under two in each.
 */
export function components({ t, v }: History, givenSeasonMs?: number): Components | undefined {
  const clock = monthlyClock(t);
  const { unit, all, trusted, cadenceMs, seasonMs } = study(
    { t: clock ? t.map(clock.toEven) : t, v },
    givenSeasonMs ?? (() => true),
  );
  const seasonal = seasonMs ? seasonalParts(trusted, cadenceMs, seasonMs, all.t) : undefined;
  if (givenSeasonMs && !seasonal) return undefined;
  const { trend, season } = seasonal ?? plainParts(trusted, all.t);
  const remainder = all.v.map((value, i) => value - trend[i] - season[i]);
  return {
    seasonMs: seasonal ? seasonMs : null,
    trend: inUnit(trend, unit),
    season: inUnit(season, unit),
    remainder: inUnit(remainder, unit),
    trendStrength: strength(trend, remainder),
    seasonStrength: strength(season, remainder),
  };
}
