import { nearestEdge, visit } from './bands.js';
import type { Band } from './bands.js';
import {
  clipSpike,
  createFeatureState,
  nextDaily,
  nextLevel,
  nextShift,
  nextStep,
  noiseGain,
} from './features.js';
import type { FeatureState, View } from './features.js';
import { createHistory, nextDue, remember } from './history.js';
import type { History } from './history.js';
import { noveltyOf } from './novelty.js';
import { departure, describe } from './reason.js';
import type { AnomalyReason } from './reason.js';
import { SETTINGS } from './settings.js';
import { deviationOf } from './summary.js';

export const ANOMALY_THRESHOLD = 0.5;

/** Sums of squares stay finite within this magnitude. */
const MAX_MAGNITUDE = 1e150;
/** Differences below this share of a reading are rounding error. */
const ROUNDING = 1e-13;

/** Plain data. It holds NaN and Infinity, so store it with `v8.serialize` and not as JSON. */
export interface DetectorState {
  features: FeatureState;
  histories: Record<View, History>;
  bands: Band[];
  /** Readings left in the quiet period, and the size of the alarm that began it. */
  quietReadings: number;
  alarmSize: Record<'value' | 'step', number>;
  /** Of the last reading's most unusual view; anomalous from 1. */
  novelty: number;
  reason: AnomalyReason | null;
}

export function createDetector(): DetectorState {
  return {
    features: createFeatureState(),
    histories: {
      value: createHistory(),
      step: createHistory({ isSymmetric: true }),
      level: createHistory(),
      shift: createHistory({ isSymmetric: true }),
      daily: createHistory(),
    },
    bands: [],
    quietReadings: 0,
    alarmSize: { value: 0, step: 0 },
    novelty: 0,
    reason: null,
  };
}

/**
 * Scores a reading from 0 to 1 against the earlier ones, then learns it. Give readings in time
 * order. An anomaly reaches the threshold when it starts, and again only if it grows.
 * The first 24 readings and constant input score 0; a non-finite time or value scores 0 and is not learned.
 */
export function scoreNext(state: DetectorState, timeMs: number, reading: number): number {
  state.novelty = 0;
  state.reason = null;
  if (!Number.isFinite(timeMs) || !Number.isFinite(reading)) return 0;

  const { features, histories } = state;
  const value = Math.min(Math.max(reading, -MAX_MAGNITUDE), MAX_MAGNITUDE);
  const step = nextStep(features, timeMs, value);
  const clipped = clipSpike(value, histories.value.recent);
  const level = nextLevel(features, clipped);
  const shift = nextShift(features, clipped);
  const daily = nextDaily(features, timeMs, value);
  const valueSize = Math.abs(value - histories.value.recent.mean);
  const stepSize = Math.abs(step) || 0;

  const noise = noiseDeviation(histories.step);
  judgeBetweenBands(state, value, noise);
  const isNewValue = judge(state, 'value', histories.value, timeMs, value, noise);
  const isNewStep = judge(state, 'step', histories.step, timeMs, step, noise);
  judge(state, 'level', histories.level, timeMs, level, noise);
  judge(state, 'shift', histories.shift, timeMs, shift, noise);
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
    state.quietReadings = Math.max(state.quietReadings, SETTINGS.repeatQuietReadings);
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

/** The least distance from the usual that can count, given a deviation of the noise. */
function noiseFloor({ features }: DetectorState, deviation: number): number {
  return SETTINGS.noiseDeviations * Math.max(deviation, ROUNDING * Math.abs(features.previous));
}

/** Learns one view, keeps it as the reason if it is the strongest, and says if it is unusual. */
function judge(
  state: DetectorState,
  view: View,
  history: History,
  timeMs: number,
  observed: number,
  noise: number,
): boolean {
  if (Number.isNaN(observed)) return false;
  // Jitter that alternates has large steps but a steady average, so a view's own spread caps it.
  const floor = noiseFloor(state, Math.min(noiseGain(view) * noise, deviationOf(history.long)));
  const isTrusted = view !== 'daily' || state.features.profile.isSettled;
  const novelty = isTrusted ? noveltyOf(history, observed, floor) : 0;
  if (novelty > state.novelty) {
    state.novelty = novelty;
    if (novelty >= 1)
      state.reason = describe(view, state.features, history, observed, floor, novelty);
  }
  remember(history, timeMs, observed, floor);
  return novelty >= 1;
}

/** A series with separate modes, such as idle and busy, can go somewhere new without a record. */
function judgeBetweenBands(state: DetectorState, value: number, noise: number): void {
  const { bands, histories } = state;
  const { count, low, high } = histories.value.long;
  const edge = nearestEdge(bands, value);
  if (!Number.isNaN(edge) && count >= SETTINGS.blockReadings && value > low && value < high) {
    const bar = Math.max(SETTINGS.bandMargin * (high - low), noiseFloor(state, noise));
    state.novelty = Math.abs(value - edge) / bar;
    if (state.novelty >= 1) state.reason = departure('value', value, edge, state.novelty);
  }
  const due = nextDue(histories.value);
  if (due !== undefined) visit(bands, due, histories.value.seen);
}
