// Classifies one source's rows as they come. Runs and live rules share this.
import { STATES, stateOfBand } from './paper.js';

export const NORMAL = 'normal';
export const UNKNOWN = 'unknown';

export interface FaultModel {
  method: 'bands';
  metrics: string[];
}

export interface ClassifierState {
  latest: Float64Array;
}

export interface Prediction {
  label: string;
  confidence: number;
  /** Those behind a fault, strongest first. */
  metrics: string[];
}

export function createClassifier(model: FaultModel): ClassifierState {
  return { latest: new Float64Array(model.metrics.length) };
}

export const warmUpRows = (_model: FaultModel): number => 1;

export const isFault = (_model: FaultModel, label: string): boolean => label === 'serious';

export function warmClassifier(
  model: FaultModel,
  state: ClassifierState,
  _t: number,
  values: ArrayLike<number>,
): void {
  for (let i = 0; i < model.metrics.length; i++)
    if (!Number.isNaN(values[i])) state.latest[i] = values[i];
}

export function classifyNext(
  model: FaultModel,
  state: ClassifierState,
  t: number,
  values: ArrayLike<number>,
): Prediction {
  warmClassifier(model, state, t, values);
  const states = state.latest.map(stateOfBand);
  const worst = Math.max(...states);
  const metrics = model.metrics.filter((_, i) => worst > 0 && states[i] === worst);
  return { label: STATES[worst], confidence: 1, metrics };
}
