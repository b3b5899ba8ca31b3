import { createFeatureState, nextDaily, nextLevel, nextStep, noiseGain } from './features.js';
import type { Feature, FeatureState } from './features.js';
import { createHistory, remember, unbeatenSinceMs } from './history.js';
import type { History } from './history.js';
import { decidingSummary, noveltyOf } from './novelty.js';
import { SETTINGS } from './settings.js';
import { deviationOf } from './summary.js';

export const ANOMALY_THRESHOLD = 0.5;

/** Sums of squares stay finite within this magnitude. */
const MAX_MAGNITUDE = 1e150;
/** Differences below this share of a reading are rounding error. */
const ROUNDING = 1e-13;

/** Why a reading is unusual. The numbers are those of `feature`, in the series' unit. */
export interface AnomalyReason {
  feature: Feature;
  direction: 'high' | 'low';
  observed: number;
  /** The mean of the history it was judged against. */
  usual: number;
  /** Where anomalous begins in this direction. */
  limit: number;
  /** The feature has not gone further since this time at least; null if it did lately. */
  unbeatenSinceMs: number | null;
  /** Part of an anomaly already reported, and so scored below the threshold. */
  isRepeat: boolean;
}

/** Plain data. It holds NaN and Infinity, so store it with `v8.serialize` and not as JSON. */
export interface DetectorState {
  features: FeatureState;
  histories: Record<Feature, History>;
  /** Readings left in the quiet period, and the size of the alarm that began it. */
  quietReadings: number;
  alarmSize: Record<'value' | 'step', number>;
  /** Of the last reading's most unusual feature; anomalous from 1. */
  novelty: number;
  reason: AnomalyReason | null;
}

export function createDetector(): DetectorState {
  return {
    features: createFeatureState(),
    histories: {
      value: createHistory(),
      step: createHistory(),
      level: createHistory(),
      daily: createHistory(),
    },
    quietReadings: 0,
    alarmSize: { value: 0, step: 0 },
    novelty: 0,
    reason: null,
  };
}

/**
 * Scores a reading from 0 to 1 against the earlier ones, then learns it. Give readings in time
 * order. An anomaly reaches the threshold when it starts, and again only if it grows.
 * Warm-up and constant input score 0; a non-finite time or value scores 0 and is not learned.
 */
export function scoreNext(state: DetectorState, timeMs: number, reading: number): number {
  state.novelty = 0;
  state.reason = null;
  if (!Number.isFinite(timeMs) || !Number.isFinite(reading)) return 0;

  const { features, histories } = state;
  const value = Math.min(Math.max(reading, -MAX_MAGNITUDE), MAX_MAGNITUDE);
  const step = nextStep(features, timeMs, value);
  const level = nextLevel(features, value, histories.value.recent);
  const daily = nextDaily(features, timeMs, value);
  const valueSize = Math.abs(value - histories.value.recent.mean);
  const stepSize = Math.abs(step) || 0;

  const noise = Math.max(noiseDeviation(histories.step), ROUNDING * Math.abs(value));
  const isNewValue = judge(state, 'value', histories.value, timeMs, value, noise);
  const isNewStep = judge(state, 'step', histories.step, timeMs, step, noise);
  judge(state, 'level', histories.level, timeMs, level, noise);
  judge(state, 'daily', histories.daily, timeMs, daily, noise);

  // The averaged features keep growing after any event, so they cannot show a larger one.
  const hasEscalated =
    (isNewValue && valueSize > SETTINGS.escalationFactor * state.alarmSize.value) ||
    (isNewStep && stepSize > SETTINGS.escalationFactor * state.alarmSize.step);
  const isQuiet = state.quietReadings > 0 && !hasEscalated;
  state.quietReadings = Math.max(0, state.quietReadings - 1);

  const score = state.novelty ** 2 / (1 + state.novelty ** 2);
  const reason = explainLast(state);
  if (!reason) return score;
  if (isQuiet) {
    reason.isRepeat = true;
    return score * ANOMALY_THRESHOLD;
  }
  state.quietReadings = SETTINGS.quietReadings;
  state.alarmSize = { value: valueSize, step: stepSize };
  return score;
}

/** Why the last reading was unusual, or null if it was not. */
export function explainLast(state: DetectorState): AnomalyReason | null {
  return state.reason;
}

/** Taken from steps, because cycles and trends barely widen them. */
function noiseDeviation(steps: History): number {
  return (steps.calmestDeviation ?? deviationOf(steps.long)) / noiseGain('step');
}

/** Learns one feature, keeps it as the reason if it is the strongest, and says if it is unusual. */
function judge(
  state: DetectorState,
  feature: Feature,
  history: History,
  timeMs: number,
  observed: number,
  noise: number,
): boolean {
  if (Number.isNaN(observed)) return false;
  const floor = SETTINGS.noiseDeviations * noiseGain(feature) * noise;
  const isTrusted = feature !== 'daily' || state.features.profile.isSettled;
  const novelty = isTrusted ? noveltyOf(history, observed, floor) : 0;
  if (novelty > state.novelty) {
    state.novelty = novelty;
    if (novelty >= 1) state.reason = describe(feature, history, observed, floor, novelty);
  }
  remember(history, timeMs, observed, floor);
  return novelty >= 1;
}

function describe(
  feature: Feature,
  history: History,
  observed: number,
  floor: number,
  novelty: number,
): AnomalyReason {
  const { mean } = decidingSummary(history, observed, floor);
  const isHigh = observed > mean;
  return {
    feature,
    direction: isHigh ? 'high' : 'low',
    observed,
    usual: mean,
    limit: mean + (observed - mean) / novelty,
    unbeatenSinceMs: unbeatenSinceMs(history, observed, isHigh),
    isRepeat: false,
  };
}
