// Fitting, for series and tables alike. Each job leaves one fold out, and then votes on that fold.
import {
  type BayesCounts,
  type Binned,
  type Examples,
  type FeatureSet,
  LEAST_NORMAL_ROWS,
  type Learned,
  NORMAL,
  type NormalCheck,
  type TrainedModel,
  UNKNOWN,
  binExamples,
  featureChances,
  fitBayes,
  growC45,
  growTree,
  mergeCounts,
  readBinnedRow,
  readRow,
  rowsWhere,
  seededRandom,
  sharesFor,
} from '#algorithms';
import {
  FAULT_LIMITS,
  InputError,
  type Selection,
  type Snapshot,
  type TrainRequest,
  type TrainTableRequest,
  quote,
} from '#domain';
import { shared } from './pieces.js';

export type Training = TrainRequest | TrainTableRequest;

export const FOLDS = 5;
const TREES_PER_JOB = 15;
const JOBS_PER_FOLD = 2;
/** Faults are rare, so a tree draws classes half-way between their true shares and equal ones. */
const EVENNESS = 0.5;

/** What a model takes in and gives out. */
export interface Schema {
  metrics: string[];
  classes: string[];
  features: FeatureSet;
  /** Null for a table. */
  select: Selection | null;
  table?: TrainedModel['table'];
  notes?: string[];
}

export interface Prepared {
  schema: Schema;
  /** A sample of the labelled rows. For the ensemble, `binned` stands in for its columns. */
  examples: Examples;
  binned?: Binned;
  folds: Uint8Array;
  /** How many labelled rows each class has, sampled or not. */
  rows: number[];
  /** For naive Bayes, by fold. */
  counts: BayesCounts[];
  normal?: { check: NormalCheck; distances: Float64Array };
}

export function checkClasses({ method }: Training, { classes, features, select }: Schema): void {
  if (classes.length > FAULT_LIMITS.classes) {
    throw new InputError(
      `There are ${classes.length} different labels, and the limit is ${FAULT_LIMITS.classes}`,
    );
  }
  if (select && classes.includes(UNKNOWN)) {
    throw new InputError(
      `The label "${UNKNOWN}" is kept for faults that a model has never seen. Give those ranges another.`,
    );
  }
  const hasCheck = method === 'ensemble' && features.kind === 'window';
  if (classes.length > 1 || (hasCheck && classes[0] === NORMAL)) return;
  const advice =
    classes[0] === NORMAL
      ? ' Label a fault, or use the default method, which can learn from normal rows alone.'
      : ` Label some healthy ranges "${NORMAL}".`;
  throw new InputError(
    `Every labelled row is ${quote(classes[0])}, and training needs at least two classes.${select ? advice : ''}`,
  );
}

export function prepare({ method }: Training, prepared: Prepared): Prepared {
  const { schema, examples, folds, rows, normal } = prepared;
  if (folds.every((fold) => fold === folds[0])) {
    throw new InputError(
      'Too few labelled times are left to hold any out for validation. Label longer ranges, with readings that are not rejected.',
    );
  }
  if (schema.classes.length === 1 && !normal) {
    throw new InputError(
      `With only one class, training needs at least ${LEAST_NORMAL_ROWS} normal rows, and there are ${rows[0]}`,
    );
  }
  if (method !== 'ensemble') return prepared;
  const isHealthy = (row: number) => schema.classes[examples.labels[row]] === NORMAL;
  const binned = binExamples(examples, rowsWhere(folds.length, isHealthy));
  return { ...prepared, binned, examples: { ...examples, columns: [] } };
}

interface Job {
  /** `FOLDS` leaves nothing out. */
  fold: number;
  nth: number;
}

export interface FitShard {
  /** The stage whose one shard holds what was prepared. */
  preparedIn: number;
  jobs: Job[];
}

/**
 * The ensemble is all the folds' trees together, so its validation costs no further trees. The
 * other methods are fitted once more, on everything.
 */
export function fitShards({ method, shards }: Training, preparedIn: number): FitShard[] {
  const each = method === 'ensemble' ? JOBS_PER_FOLD : 1;
  const length = method === 'ensemble' ? FOLDS * each : FOLDS + 1;
  const jobs = Array.from({ length }, (_, nth) => ({ fold: Math.floor(nth / each), nth }));
  const usual = method === 'naive-bayes' ? 2 : length / each;
  return shared(jobs, shards ?? usual).map((some) => ({ preparedIn, jobs: some }));
}

async function learn(
  { method, seed }: Training,
  prepared: Prepared,
  { fold, nth }: Job,
  snapshot: Snapshot,
): Promise<Learned> {
  const { schema, examples, binned, folds, counts } = prepared;
  const { labels, classes } = examples;
  if (method === 'naive-bayes')
    return { method, bayes: fitBayes(mergeCounts(counts.filter((_, other) => other !== fold))) };
  const rows = rowsWhere(labels.length, (row) => folds[row] !== fold);
  if (!binned) return { method: 'c45', tree: growC45(examples, rows) };

  const byClass = schema.classes.map((_, c) => rows.filter((row) => labels[row] === c));
  const random = seededRandom(`${seed} ${nth}`);
  // Noticing any fault takes every feature. Telling faults apart takes those that follow them.
  const chances = schema.select && classes > 2 ? featureChances(binned, byClass) : undefined;
  const trees = [];
  while (trees.length < (classes > 1 ? TREES_PER_JOB : 1)) {
    trees.push(growTree(binned, byClass, schema.select ? EVENNESS : 0, random, chances));
    await snapshot.pause();
  }
  return { method: 'ensemble', forest: { trees, classes, usual: binned.usual } };
}

export interface Fitted {
  fold: number;
  learned: Learned;
  /** For each of the fold's rows, each class's share. */
  votes: Float32Array;
}

export async function fitJob(
  request: Training,
  prepared: Prepared,
  job: Job,
  snapshot: Snapshot,
): Promise<Fitted> {
  const { examples, binned, folds } = prepared;
  const learned = await learn(request, prepared, job, snapshot);
  await snapshot.pause();
  const held = rowsWhere(folds.length, (row) => folds[row] === job.fold);
  const votes = new Float32Array(held.length * examples.classes);
  const row = new Float64Array(examples.levels.length);
  held.forEach((at, i) => {
    if (binned) readBinnedRow(binned, at, row);
    else readRow(examples, at, row);
    votes.set(sharesFor(learned, row), i * examples.classes);
  });
  return { fold: job.fold, learned, votes };
}
