// Training's last stage: fit the folds, choose the cut-off from their votes, and save the model.
import {
  type HeldOutRow,
  LEAST_NORMAL_ROWS,
  type Learned,
  NORMAL,
  type TrainedModel,
  chooseDecision,
  decide,
  describeC45,
  rowsWhere,
  windowsOf,
} from '#algorithms';
import { type ModelDraft, quote } from '#domain';
import { type Stage, total } from '../analysis.js';
import { FOLDS, type FitShard, type Fitted, type Prepared, type Training, fitJob } from './fit.js';
import { validationOf } from './measures.js';

const MOST_TREE_LINES = 200;

function finalOf(fitted: Fitted[]): Learned {
  const { learned } = fitted.at(-1)!;
  if (learned.method !== 'ensemble') return learned;
  const trees = fitted.flatMap((job) => ('forest' in job.learned ? job.learned.forest.trees : []));
  return { method: 'ensemble', forest: { ...learned.forest, trees } };
}

/** Gives each sampled row's class shares, from the jobs that left it out. */
function heldOutShares({ folds, examples: { classes } }: Prepared, fitted: Fitted[]) {
  const shares = new Float32Array(folds.length * classes);
  for (let fold = 0; fold < FOLDS; fold++) {
    const jobs = fitted.filter((job) => job.fold === fold);
    rowsWhere(folds.length, (row) => folds[row] === fold).forEach((row, i) => {
      for (const { votes } of jobs)
        for (let c = 0; c < classes; c++)
          shares[row * classes + c] += votes[i * classes + c] / jobs.length;
    });
  }
  return (row: number) => shares.subarray(row * classes, (row + 1) * classes);
}

/** For each class: how many rows a sampled one stands for, and whether validation could learn it. */
function describeClasses({ examples: { labels }, folds, rows }: Prepared) {
  const seen = rows.map(() => ({ sampled: 0, folds: new Set<number>() }));
  labels.forEach((label, row) => {
    seen[label].sampled++;
    seen[label].folds.add(folds[row]);
  });
  return seen.map((one, c) => ({ weight: rows[c] / one.sampled, isSpread: one.folds.size > 1 }));
}

function notesOn({ method }: Training, prepared: Prepared, lone: string[]): string[] {
  const { schema, rows, folds, normal } = prepared;
  const notes = [...(schema.notes ?? [])];
  if (schema.classes.length === 1)
    notes.push('No fault is labelled, so the model tells only normal from unknown.');
  else if (method === 'ensemble' && schema.features.kind === 'window' && !normal)
    notes.push(`With fewer than ${LEAST_NORMAL_ROWS} normal rows, the model cannot say unknown.`);
  for (const label of lone)
    notes.push(`All rows of ${quote(label)} are in one fold, so validation cannot find them.`);
  if (folds.length < total(rows, (count) => count)) {
    const use = method === 'naive-bayes' ? 'Validation' : 'Training and validation';
    notes.push(`${use} used a sample of ${folds.length} rows.`);
  }
  return notes;
}

function settingsOf({ features, decision, learned, metrics, classes, table }: TrainedModel) {
  const names = { features: metrics, classes, values: table?.values };
  const isReadable = learned.method === 'c45' && features.kind !== 'window';
  return {
    ...(table ? { label: table.label } : { features: features.kind, windows: windowsOf(features) }),
    ...decision,
    ...(learned.method === 'ensemble' && { trees: learned.forest.trees.length }),
    ...(isReadable && { tree: describeC45(learned.tree, names).slice(0, MOST_TREE_LINES) }),
  };
}

function conclude(request: Training, prepared: Prepared, fitted: Fitted[]) {
  const { schema, examples, folds, rows, normal } = prepared;
  const { metrics, classes, features, select, table } = schema;
  const [sharesOf, about] = [heldOutShares(prepared, fitted), describeClasses(prepared)];
  const heldOut = (): HeldOutRow[] =>
    Array.from(
      rowsWhere(folds.length, (row) => about[examples.labels[row]].isSpread),
      (row) => ({
        isFault: examples.labels[row] > 0,
        weight: about[examples.labels[row]].weight,
        normalShare: sharesOf(row)[0],
        distance: normal?.distances[row] ?? 0,
      }),
    );
  const hasCutoff = request.method === 'ensemble' && !table && classes[0] === NORMAL;
  const decision = hasCutoff && classes.length > 1 ? chooseDecision(heldOut()) : undefined;

  const confusion = classes.map(() => classes.map(() => 0));
  examples.labels.forEach((label, row) => {
    confusion[label][decide(decision, sharesOf(row), normal?.distances[row])] +=
      about[label].weight;
  });
  const counts = confusion.map((line) => line.map(Math.round));
  const { method } = request;
  const learned = finalOf(fitted);
  const check = normal?.check;
  const model: TrainedModel = {
    method,
    metrics,
    classes,
    features,
    learned,
    decision,
    check,
    table,
  };
  const lone = classes.filter((_, c) => !about[c].isSpread);
  const draft: ModelDraft = {
    name: request.model,
    method,
    select,
    metrics,
    classes,
    rows: total(rows, (count) => count),
    settings: settingsOf(model),
    validation: validationOf(classes, counts, new Set(folds).size),
    notes: notesOn(request, prepared, lone),
  };
  return { model, draft };
}

export const finish: Stage<Training, FitShard, { preparedIn: number; fitted: Fitted[] }> = {
  async map(request, { preparedIn, jobs }, context) {
    const prepared = await context.detail<Prepared>(preparedIn, 0);
    const fitted: Fitted[] = [];
    for (const job of jobs) fitted.push(await fitJob(request, prepared, job, context));
    return { output: { preparedIn, fitted } };
  },
  async reduce(request, outputs, context) {
    const prepared = await context.detail<Prepared>(outputs[0].preparedIn, 0);
    const fitted = outputs.flatMap((output) => output.fitted);
    const { model, draft } = conclude(request, prepared, fitted);
    const info = await context.saveModel(draft, model);
    return { summary: info, pages: [info.validation.classes] };
  },
};
