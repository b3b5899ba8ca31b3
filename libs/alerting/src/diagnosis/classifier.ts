// Which classifier a fault rule means, and which of a source's series feed it.
import { type FaultModel, NORMAL, UNKNOWN } from '#algorithms';
import {
  type FaultCondition,
  type ModelInfo,
  type Series,
  type StoredModel,
  inputsOf,
  quote,
  seriesFor,
  untrainedFields,
} from '#domain';

export interface Classifier {
  model: FaultModel;
  source: string;
  /** The series behind each of the model's metrics, if the source has one. */
  inputs: (Series | undefined)[];
  /** For reasons. */
  name: string;
  /** It marks only the moment of a change, so there is no waiting for a fault to last. */
  isSudden: boolean;
}

/** `selected` are the series of one source. Undefined when the rule's model has gone. */
export function classifierFor(
  fault: FaultCondition,
  selected: Series[],
  stored?: StoredModel,
): Classifier | undefined {
  const { method, window, kalman } = fault;
  const model: FaultModel | undefined = method
    ? {
        method,
        metrics: inputsOf([selected]),
        window: untrainedFields.window.parse(window),
        kalman: untrainedFields.kalman.parse(kalman),
      }
    : (stored?.body as FaultModel | undefined);
  if (!model || selected.length === 0) return undefined;
  return {
    model,
    source: selected[0].source,
    inputs: seriesFor(model.metrics, selected),
    name: stored
      ? `model ${quote(stored.info.name)}, version ${stored.info.version},`
      : `the ${method} method`,
    isSudden: method === 'ratio-bins',
  };
}

/** The classes that can raise an alert, under a trained model or else an untrained method. */
export function faultClasses(model?: ModelInfo): string[] {
  return model
    ? [...new Set([...model.classes, UNKNOWN])].filter((name) => name.toLowerCase() !== NORMAL)
    : ['serious'];
}

/** A ratio means nothing below 0. A run refuses such a reading, and a rule takes it as missing. */
export function usable({ method }: FaultModel, row: Float64Array): Float64Array {
  return method === 'ratio-bins' ? row.map((value) => (value < 0 ? NaN : value)) : row;
}
