// Naive Bayes on raw values judges each row alone, so it can take whole columns, many times faster.
import { bayesWinners } from './bayes.js';
import {
  type ClassifierState,
  type FaultModel,
  type TrainedModel,
  type TrainedState,
  isFault,
  rounded,
} from './classifier.js';
import { observeColumns } from './features.js';
import type { Learned } from './learned.js';

type ColumnModel = TrainedModel & { learned: Extract<Learned, { method: 'naive-bayes' }> };

export const takesColumns = (model: FaultModel) =>
  model.method === 'naive-bayes' && model.features.kind === 'raw' && !model.table;

export interface ColumnPredictions {
  /** Rows with each label. */
  counts: [label: string, rows: number][];
  forEachFault(visit: (at: number, label: string, confidence: number) => void): void;
}

/** As `classifyNext` for rows that have every metric, by a model that `takesColumns`. */
export function classifyColumns(
  model: FaultModel,
  state: ClassifierState,
  t: Float64Array,
  columns: Float64Array[],
): ColumnPredictions {
  const { classes, learned } = model as ColumnModel;
  const isWanted = classes.map((label) => isFault(model, label));
  const { counts, wanted } = bayesWinners(learned.bayes, columns, isWanted);
  observeColumns((state as TrainedState).features, t, columns);
  return {
    counts: classes.map((label, c) => [label, counts[c]]),
    forEachFault(visit) {
      const { rows, labels, shares } = wanted;
      for (let i = 0; i < rows.length; i++) visit(rows[i], classes[labels[i]], rounded(shares[i]));
    },
  };
}
