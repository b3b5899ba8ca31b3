import { advanceProfile, createDailyProfile } from './daily-profile.js';
import type { DailyProfile } from './daily-profile.js';
import { SETTINGS } from './settings.js';
import { clipAround, deviationOf } from './summary.js';
import type { Summary } from './summary.js';

/**
 * The views of a series that are watched for records, all in the series' own unit.
 * - `value`: the reading.
 * - `step`: its change from the reading before.
 * - `level`: the average of the last few dozen readings, with spikes clipped.
 * - `daily`: how far the last dozen or so readings lie from the usual for their time of day.
 */
export type Feature = 'value' | 'step' | 'level' | 'daily';

/** `shift` is the level against its own recent past, so it is reported as `level`. */
export type View = Feature | 'shift';

interface Average {
  count: number;
  mean: number;
}

export interface FeatureState {
  previous: number;
  previousMs: number;
  intervalMs: Average;
  level: Average;
  shiftShort: Average;
  shiftLong: Average;
  daily: Average;
  profile: DailyProfile;
}

const INTERVAL_READINGS = 16;

export function createFeatureState(): FeatureState {
  return {
    previous: NaN,
    previousMs: NaN,
    intervalMs: { count: 0, mean: 0 },
    level: { count: 0, mean: 0 },
    shiftShort: { count: 0, mean: 0 },
    shiftLong: { count: 0, mean: 0 },
    daily: { count: 0, mean: 0 },
    profile: createDailyProfile(),
  };
}

/** NaN for the first reading and after a gap. */
export function nextStep(state: FeatureState, timeMs: number, value: number): number {
  const step = value - state.previous;
  const intervalMs = timeMs - state.previousMs;
  const isGap = intervalMs > SETTINGS.gapFactor * state.intervalMs.mean;
  // Nor is the change across a long gap a shift, so those averages start again.
  if (intervalMs > SETTINGS.shiftShortReadings * state.intervalMs.mean) {
    state.shiftShort.count = 0;
    state.shiftLong.count = 0;
  }
  if (intervalMs >= 0) smooth(state.intervalMs, intervalMs, INTERVAL_READINGS);
  state.previous = value;
  state.previousMs = timeMs;
  return isGap ? NaN : step;
}

/** The reading as it enters the level and the shift; NaN until there is a scale to clip to. */
export function clipSpike(value: number, recentValues: Summary): number {
  const { count, mean } = recentValues;
  if (count < SETTINGS.warmUpReadings) return NaN;
  return clipAround(value, mean, SETTINGS.levelClipDeviations * deviationOf(recentValues));
}

/** NaN until the average has filled. */
export function nextLevel(state: FeatureState, clipped: number): number {
  return smooth(state.level, clipped, SETTINGS.levelReadings);
}

/** NaN until both averages have filled. */
export function nextShift(state: FeatureState, clipped: number): number {
  const short = smooth(state.shiftShort, clipped, SETTINGS.shiftShortReadings);
  return short - smooth(state.shiftLong, clipped, SETTINGS.shiftLongReadings);
}

/** NaN until the average has filled, and at a time of day not seen before. */
export function nextDaily(state: FeatureState, timeMs: number, value: number): number {
  const usual = advanceProfile(state.profile, timeMs, value);
  return smooth(state.daily, value - usual, SETTINGS.dailyReadings);
}

/** The deviation a view has when the series is white noise of deviation 1. */
export function noiseGain(view: View): number {
  switch (view) {
    case 'value':
      return 1;
    case 'step':
      return Math.SQRT2;
    case 'level':
      return Math.sqrt(1 / (2 * SETTINGS.levelReadings - 1));
    case 'shift':
      return Math.sqrt(1 / (2 * SETTINGS.shiftShortReadings - 1));
    case 'daily':
      // The profile is noisy too: on the second day, as noisy as the readings.
      return Math.sqrt(2 / (2 * SETTINGS.dailyReadings - 1));
  }
}

/** An exponential average that starts as a plain one, so the first value has no extra weight. */
function smooth(average: Average, value: number, readings: number): number {
  if (Number.isNaN(value)) return NaN;
  average.count = Math.min(average.count + 1, readings);
  average.mean += (value - average.mean) / average.count;
  return average.count < readings ? NaN : average.mean;
}
