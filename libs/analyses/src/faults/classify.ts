// A label for each timestamp of each source.
import {
  type FaultModel,
  type TrainedModel,
  classifyNext,
  createClassifier,
  warmClassifier,
  warmUpRows,
} from '#algorithms';
import {
  type ClassifyRequest,
  type ClassifyRow,
  type ClassifySummary,
  FINDINGS_PER_RUN,
  InputError,
  LIMITS,
  classifyRowSchema,
  formatSeries,
} from '#domain';
import { type Analysis, ROWS_PER_PAGE, type Stage, type StepContext, total } from '../analysis.js';
import { checkRowCount } from '../rows.js';
import type { SeriesIndex } from '../series-index.js';
import { type Piece, cutPieces, indexSources, replay, shared } from './pieces.js';
import { type Subject, type Subjects, planSubjects } from './subjects.js';
import { type Stretch, Stretches, findingsOf } from './stretches.js';

const SURVEY_SHARDS = 4;
const PIECE = { rows: 32_768, readings: 300_000 };
/** What a shard takes by default, and at most, as it holds its rows in memory. */
const SHARD = { usual: 1, most: 4, pieces: 100 };

type Work = Omit<Subjects, 'subjects'> & { pieces: Piece<Subject>[] };

const survey: Stage<ClassifyRequest, Subjects, Work> = {
  async map(_, { subjects, ...about }, context) {
    const pieces: Piece<Subject>[] = [];
    for await (const [subject, indexes] of indexSources(context, subjects))
      pieces.push(...(await cutPieces(context, subject, indexes, PIECE)));
    return { output: { ...about, pieces } };
  },
  async reduce(request, outputs): Promise<Work[]> {
    const pieces = outputs.flatMap((output) => output.pieces);
    checkRowCount(total(pieces, ({ rows }) => rows));
    const size = total(pieces, (p) => Math.max(p.rows / PIECE.rows, p.readings / PIECE.readings));
    const wanted = request.shards ?? Math.max(size / SHARD.usual, pieces.length / SHARD.pieces);
    const shards = Math.min(Math.ceil(Math.max(wanted, size / SHARD.most)), LIMITS.shardsPerStage);
    return shared(pieces, shards).map((some) => ({ ...outputs[0], pieces: some }));
  },
};

async function labelPiece(
  model: FaultModel,
  indexed: [Piece<Subject>, SeriesIndex[]],
  context: StepContext,
) {
  const [piece] = indexed;
  const { source, tags, from, series } = piece;
  const state = createClassifier(model, source);
  const stretches = new Stretches(model, piece);
  const rows: ClassifyRow[] = [];
  await replay(context, indexed, (t, values) => {
    if (t < from) return warmClassifier(model, state, t, values);
    const negative = model.method === 'ratio-bins' ? values.findIndex((value) => value < 0) : -1;
    if (negative >= 0) {
      throw new InputError(
        `Ratio bins need values of 0 or more, but ${formatSeries(series[negative]!)} is ${values[negative]} at ${new Date(t).toISOString()}`,
      );
    }
    const prediction = classifyNext(model, state, t, values);
    rows.push({ tags, t, ...prediction });
    stretches.add(t, prediction, values);
  });
  return { rows, stretches: stretches.all };
}

interface Labelled extends Omit<Work, 'pieces'> {
  sources: string[];
  labels: Map<string, number>;
  stretches: Stretch[];
}

async function* pagesOf(shards: number, context: StepContext): AsyncGenerator<ClassifyRow[]> {
  for (let shard = 0; shard < shards; shard++) {
    const rows = await context.detail<ClassifyRow[]>(1, shard);
    for (let at = 0; at < rows.length; at += ROWS_PER_PAGE)
      yield rows.slice(at, at + ROWS_PER_PAGE);
  }
}

const label: Stage<ClassifyRequest, Work, Labelled> = {
  async map({ model: name, method, window, kalman }, { pieces, ...about }, context) {
    const trained = name
      ? ((await context.model(name, about.version)).body as TrainedModel)
      : undefined;
    const modelOf = (metrics: string[]) => trained ?? { method: method!, metrics, window, kalman };
    const parts = [];
    for await (const indexed of indexSources(context, pieces, warmUpRows(modelOf([]))))
      parts.push(await labelPiece(modelOf(indexed[0].inputs), indexed, context));

    const rows = parts.flatMap((part) => part.rows);
    const labels = new Map<string, number>();
    for (const row of rows) labels.set(row.label, (labels.get(row.label) ?? 0) + 1);
    const sources = pieces.map(({ source }) => source);
    const stretches = parts.flatMap((part) => part.stretches);
    return { output: { ...about, sources, labels, stretches }, detail: rows };
  },
  async reduce({ model }, outputs, context) {
    const labels = new Map<string, number>();
    for (const output of outputs)
      for (const [name, rows] of output.labels) labels.set(name, (labels.get(name) ?? 0) + rows);
    const [{ version, method, notes }] = outputs;
    const summary: ClassifySummary = {
      model,
      version,
      method,
      sources: new Set(outputs.flatMap(({ sources }) => sources)).size,
      rows: total([...labels.values()], (rows) => rows),
      labels: Object.fromEntries(labels),
      notes,
    };
    checkRowCount(summary.rows);
    const stretches = outputs.flatMap((output) => output.stretches);
    const findings = findingsOf(stretches, model ?? method).slice(0, FINDINGS_PER_RUN);
    return { summary: { ...summary, findings }, pages: pagesOf(outputs.length, context) };
  },
};

export const classify: Analysis<ClassifyRequest> = {
  columns: Object.keys(classifyRowSchema.shape),
  async plan(request, catalog): Promise<Subjects[]> {
    const { subjects, ...about } = await planSubjects(request, catalog);
    return shared(subjects, request.shards ?? SURVEY_SHARDS).map((some) => ({
      ...about,
      subjects: some,
    }));
  },
  stages: [survey, label],
};
