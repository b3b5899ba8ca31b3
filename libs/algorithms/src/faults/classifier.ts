// Classifies one source's rows as they come. Runs and live rules share this.
import { type Decision, decide } from './decision.js';
import { argMax } from './examples.js';
import {
  type FeatureSet,
  type Features,
  createFeatures,
  describe,
  featureReach,
  observe,
} from './features.js';
import { type Learned, creditsFor, sharesFor, strongest } from './learned.js';
import { LASTING_ROWS, type NormalProfile } from './normal.js';
import {
  type NormalCheck,
  type Novelty,
  createNovelty,
  excuse,
  measure,
  noveltyCredits,
  secondOpinion,
} from './novelty.js';
import {
  type UntrainedModel,
  type UntrainedState,
  createUntrained,
  untrainedNext,
  untrainedReach,
} from './untrained.js';

export const NORMAL = 'normal';
export const UNKNOWN = 'unknown';

export interface TrainedModel {
  method: Learned['method'];
  metrics: string[];
  /** `normal` comes first, if a model of series has it. */
  classes: string[];
  features: FeatureSet;
  learned: Learned;
  /** Without it, the likeliest class wins. */
  decision?: Decision;
  check?: NormalCheck;
  /** Of a model trained on a table: the label's column, and each nominal column's values. */
  table?: { label: string; values: (string[] | undefined)[] };
}

export type FaultModel = TrainedModel | UntrainedModel;

export interface TrainedState {
  source: string;
  features: Features;
  novelty: Novelty;
}

export type ClassifierState = TrainedState | UntrainedState;

export interface Prediction {
  label: string;
  /** The label's share of the model's vote. For `unknown` it rises from 0.5 with the distance to normal. */
  confidence: number;
  /** Those behind a fault, strongest first. */
  metrics: string[];
  event?: string;
  entropy?: number;
}

/** A model judges each source that it was trained on by that source's own normal rows. */
export function createClassifier(model: FaultModel, source = ''): ClassifierState {
  if (!('learned' in model)) return createUntrained(model);
  const { length } = model.metrics;
  return {
    source,
    features: createFeatures(model.features, length),
    novelty: createNovelty(length),
  };
}

/** How many readings of each metric a prediction depends on. */
export function warmUpRows(model: FaultModel): number {
  if (!('learned' in model)) return untrainedReach(model);
  return featureReach(model.features) + (model.check ? LASTING_ROWS : 0);
}

/** The paper's Minor is no fault: any steady metric reads as that. */
export const isFaultLabel = (label: string, isTrained: boolean) =>
  isTrained ? label.toLowerCase() !== NORMAL : label === 'serious';

export const isFault = (model: FaultModel, label: string) =>
  isFaultLabel(label, 'learned' in model);

const profileOf = (check: NormalCheck, { source }: TrainedState): NormalProfile =>
  check.own.get(source) ?? check.shared;

/** Returns the distance to normal. */
function advance(
  { check, decision, learned, table }: TrainedModel,
  state: TrainedState,
  t: number,
  values: ArrayLike<number>,
) {
  observe(state.features, t, values);
  describe(state.features, t);
  // No reading can stand for a table's nominal value.
  table?.values.forEach((names, f) => names && (state.features.row[f] = NaN));
  if (!check) return 0;
  const profile = profileOf(check, state);
  const distance = measure(profile, state.novelty, state.features.signs);
  const isFarOff = distance > profile.lastingLimit;
  if (isFarOff && decide(decision, sharesFor(learned, state.features.row), distance) > 0)
    excuse(profile, state.novelty);
  return distance;
}

/** As `classifyNext`, without the cost of a prediction. */
export function warmClassifier(
  model: FaultModel,
  state: ClassifierState,
  t: number,
  values: ArrayLike<number>,
): void {
  if ('learned' in model) advance(model, state as TrainedState, t, values);
  else untrainedNext(model, state as UntrainedState, t, values);
}

export const rounded = (share: number) => Math.round(1000 * share) / 1000;

/** The metrics whose features spoke most for a class. */
function metricsBehind(model: TrainedModel, state: TrainedState, shares: number[], index: number) {
  const { row, owners } = state.features;
  const rival = model.classes[0] === NORMAL ? 0 : argMax(shares.with(index, -1));
  const credits = new Float64Array(model.metrics.length);
  creditsFor(model.learned, row, index, rival).forEach((credit, f) => {
    if (!Number.isNaN(row[f])) credits[owners[f]] += credit;
  });
  const named = strongest(model.metrics, credits);
  return named.length > 0 ? named : strongest(model.metrics, noveltyCredits(state.novelty));
}

function predict(model: TrainedModel, state: TrainedState, distance: number): Prediction {
  const { check } = model;
  const shares = sharesFor(model.learned, state.features.row);
  let index = decide(model.decision, shares, distance);
  if (check) {
    const profile = profileOf(check, state);
    const { signs } = state.features;
    const opinion = secondOpinion(check, profile, state.novelty, { chosen: index, shares, signs });
    if (opinion === undefined) {
      const reach = Math.max(distance / profile.lastingLimit, 1);
      const metrics = strongest(model.metrics, noveltyCredits(state.novelty));
      return { label: UNKNOWN, confidence: rounded(reach / (1 + reach)), metrics };
    }
    index = opinion;
  }
  const label = model.classes[index];
  const metrics = isFault(model, label) ? metricsBehind(model, state, shares, index) : [];
  return { label, confidence: rounded(shares[index]), metrics };
}

/** Call it once for each timestamp, in order. `values` has NaN for a metric with no reading then. */
export function classifyNext(
  model: FaultModel,
  state: ClassifierState,
  t: number,
  values: ArrayLike<number>,
): Prediction {
  if (!('learned' in model))
    return { confidence: 1, ...untrainedNext(model, state as UntrainedState, t, values) };
  return predict(model, state as TrainedState, advance(model, state as TrainedState, t, values));
}
