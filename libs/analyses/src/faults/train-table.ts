// Training on a table. Whoever takes the upload opens the first stage, with the table as its input.
import { countRow, createCounts, readRow } from '#algorithms';
import { InputError, type TrainTableRequest, trainRowSchema } from '#domain';
import type { Analysis, Stage } from '../analysis.js';
import { finish } from './finish.js';
import { FOLDS, checkClasses, fitShards, prepare } from './fit.js';
import type { LabelledTable } from './tables.js';

/** Each class's rows are cut into unbroken runs, as tables are often sorted by time or by class. */
function foldsOf(labels: Uint8Array, rows: number[]): Uint8Array {
  const passed = rows.map(() => 0);
  return labels.map((c) => {
    const fold = Math.floor((FOLDS * passed[c]++) / rows[c]);
    // Otherwise the rarest classes would all be missing from the same fold.
    return rows[c] < FOLDS ? (fold + c) % FOLDS : fold;
  });
}

const intake: Stage<TrainTableRequest, LabelledTable> = {
  async map(request, { examples, ...about }) {
    const schema = { ...about, features: { kind: 'raw' as const }, select: null };
    checkClasses(request, schema);
    const { labels, levels, classes } = examples;
    const rows = schema.classes.map((_, c) => labels.filter((label) => label === c).length);
    const folds = foldsOf(labels, rows);
    const length = request.method === 'naive-bayes' ? FOLDS : 0;
    const counts = Array.from({ length }, () => createCounts(levels, classes));
    const row = new Float64Array(levels.length);
    if (length > 0)
      labels.forEach((label, at) => countRow(counts[folds[at]], readRow(examples, at, row), label));
    return { output: null, detail: prepare(request, { schema, examples, folds, rows, counts }) };
  },
  reduce: async (request) => fitShards(request, 0),
};

export const trainTable: Analysis<TrainTableRequest> = {
  columns: Object.keys(trainRowSchema.shape),
  async plan() {
    throw new InputError('To train on a table, post the file to /api/v1/tables/train');
  },
  stages: [intake, finish],
};
