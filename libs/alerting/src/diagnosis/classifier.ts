// Which classifier a fault rule means, and which of a source's series feed it.
import { type FaultModel, NORMAL, UNKNOWN } from '#algorithms';
import { type FaultCondition, type ModelInfo, type Series, type StoredModel, quote } from '#domain';

export interface Classifier {
  model: FaultModel;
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
  if (fault.model && !stored) return undefined;
  const model = (stored?.body as FaultModel) ?? {
    method: 'bands',
    metrics: selected.map(({ metric }) => metric),
  };
  return {
    model,
    inputs: model.metrics.map((metric) => selected.find((series) => series.metric === metric)),
    name: stored
      ? `model ${quote(stored.info.name)}, version ${stored.info.version},`
      : `the ${fault.method} method`,
    isSudden: fault.method === 'entropy',
  };
}

/** The classes that can raise an alert, under a trained model or else an untrained method. */
export function faultClasses(model?: ModelInfo): string[] {
  return model
    ? [...new Set([...model.classes, UNKNOWN])].filter((name) => name !== NORMAL)
    : ['serious'];
}
