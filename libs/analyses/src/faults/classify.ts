// A label for each timestamp of each source.
import { type TrainedModel, warmUpRows } from '#algorithms';
import {
  type ClassifyRequest,
  type ClassifyRow,
  type ClassifySummary,
  LIMITS,
  classifyRowSchema,
} from '#domain';
import { type Analysis, ROWS_PER_PAGE, type Stage, type StepContext, total } from '../analysis.js';
import { checkReadings, checkRowCount } from '../limits.js';
import { type LabelCounts, addCount, labelPiece } from './label-piece.js';
import { type Piece, cutPieces, indexSources, shared } from './pieces.js';
import { type Subject, type Subjects, planSubjects } from './subjects.js';
import { type Stretch, findingsOf, notableOf } from './stretches.js';

const SURVEY_SHARDS = 4;
/** Pieces, and how many of them a shard takes by default and at most, as it holds its rows in memory. */
const SIZES = {
  classify: { rows: 32_768, readings: 300_000, usual: 1, most: 4 },
  classifyByColumn: { rows: 262_144, readings: 1_000_000, usual: 8, most: Infinity },
};
const PIECES_PER_SHARD = 100;
const ADVICE = 'Select less, or keep only the summary, with `rows: false` or --summary.';

type Work = Omit<Subjects, 'subjects'> & { pieces: Piece<Subject>[] };

const workOf = ({ rows }: ClassifyRequest, { takesColumns }: Omit<Work, 'pieces'>) =>
  takesColumns && !rows ? 'classifyByColumn' : 'classify';

const survey: Stage<ClassifyRequest, Subjects, Work> = {
  async map(request, { subjects, ...about }, context) {
    const pieces: Piece<Subject>[] = [];
    for await (const [subject, indexes] of indexSources(context, subjects))
      pieces.push(...(await cutPieces(context, subject, indexes, SIZES[workOf(request, about)])));
    return { output: { ...about, pieces } };
  },
  async reduce(request, outputs): Promise<Work[]> {
    const pieces = outputs.flatMap((output) => output.pieces);
    if (request.rows)
      checkRowCount(
        total(pieces, ({ rows }) => rows),
        ADVICE,
      );
    const work = workOf(request, outputs[0]);
    checkReadings(
      work,
      total(pieces, ({ readings }) => readings),
    );
    const { rows, readings, usual, most } = SIZES[work];
    const size = total(pieces, (piece) => Math.max(piece.rows / rows, piece.readings / readings));
    const wanted = request.shards ?? Math.max(size / usual, pieces.length / PIECES_PER_SHARD);
    const shards = Math.min(Math.ceil(Math.max(wanted, size / most)), LIMITS.shardsPerStage);
    return shared(pieces, shards).map((some) => ({ ...outputs[0], pieces: some }));
  },
};

interface Labelled extends Omit<Work, 'pieces'> {
  sources: string[];
  counts: LabelCounts;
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
  async map(request, { pieces, ...about }, context) {
    const { model: name, method, window, kalman } = request;
    const trained = name
      ? ((await context.model(name, about.version)).body as TrainedModel)
      : undefined;
    const modelOf = (metrics: string[]) => trained ?? { method: method!, metrics, window, kalman };
    const counts: LabelCounts = new Map();
    const rows = request.rows ? [] : undefined;
    const parts: Stretch[][] = [];
    for await (const indexed of indexSources(context, pieces, warmUpRows(modelOf([]))))
      parts.push(await labelPiece(context, modelOf(indexed[0].inputs), indexed, { counts, rows }));

    const sources = pieces.map(({ source }) => source);
    const stretches = notableOf(parts.flat());
    return { output: { ...about, sources, counts, stretches }, detail: rows };
  },
  async reduce({ model, rows: keepsRows }, outputs, context) {
    const labels: LabelCounts = new Map();
    for (const { counts } of outputs)
      for (const [name, rows] of counts) addCount(labels, name, rows);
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
    if (keepsRows) checkRowCount(summary.rows, ADVICE);
    const stretches = outputs.flatMap((output) => output.stretches);
    return {
      summary: { ...summary, findings: findingsOf(stretches, model ?? method) },
      pages: keepsRows ? pagesOf(outputs.length, context) : [],
    };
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
