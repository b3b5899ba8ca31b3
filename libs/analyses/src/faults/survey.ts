// Training's first stage: what is labelled, and from that the windows, the folds and the sample.
import { type FeatureSet, NORMAL, featureLevels, mediumWindow } from '#algorithms';
import { InputError, type LabelSpan, type TrainRequest, firstAtOrAfter, overlaps } from '#domain';
import { type Stage, type StepContext, total } from '../analysis.js';
import type { SeriesIndex } from '../series-index.js';
import { FOLDS, type Schema, checkClasses } from './fit.js';
import {
  type Piece,
  type SourceRange,
  cutPieces,
  indexSources,
  longest,
  positionsAt,
  replay,
  shared,
  timesAt,
} from './pieces.js';

const LEAST_ROWS = 10;
const MARKS_PER_LABEL = 20;
const PIECE = { rows: 262_144, readings: 750_000 };
const [PIECES_PER_SHARD, SOURCES_PER_SHARD] = [8, 50];
/** Rows and values that trees learn from, and that validation is run on. */
const SAMPLE = { rows: 150_000, values: { ensemble: 12e6, c45: 1e6, 'naive-bayes': 2e6 } };

export interface LabelledSource extends SourceRange {
  spans: LabelSpan[];
}

interface Survey {
  metrics: string[];
  pieces: Piece<LabelledSource>[];
  /** Each labelled span that has readings. `rows` counts the longest series', and `times` those of any. */
  stretches: { label: string; rows: number; times: number }[];
  /** Times that each stand for `rows` labelled rows. */
  marks: { label: string; t: number; rows: number }[];
}

export interface Gathering {
  schema: Schema;
  /** Where each fold but the first starts. */
  cuts: number[];
  /** For each class, the share of its rows to keep. */
  rates: number[];
  pieces: Piece<LabelledSource>[];
}

/** Series whose blocks start and end together, and are equally long, share their timestamps. */
function isLinedUp(indexes: SeriesIndex[]): boolean {
  const outlines = indexes.map(({ blocks }) =>
    blocks.map((b) => [b.first, b.last, b.count]).join(),
  );
  return new Set(outlines).size === 1;
}

/** The distinct timestamps in each span, which may be many times those of any one series. */
async function countTimes(context: StepContext, source: LabelledSource, indexes: SeriesIndex[]) {
  const { spans } = source;
  const [counts, ends] = [spans.map(() => 0), spans.map(({ to }) => to)];
  await replay(context, [source, indexes], (t) => {
    const span = firstAtOrAfter(ends, t + 1);
    if (t >= spans[span].from) counts[span]++;
  });
  return counts;
}

async function surveySource(context: StepContext, source: LabelledSource, indexes: SeriesIndex[]) {
  const [{ spans }, lead] = [source, longest(indexes)];
  const counted = isLinedUp(indexes) ? undefined : await countTimes(context, source, indexes);
  const edges = await positionsAt(
    context,
    lead,
    spans.flatMap(({ from, to }) => [from, to]),
  );
  const stretches = spans
    .map(({ label }, i) => {
      const rows = edges[2 * i + 1] - edges[2 * i];
      return { label, start: edges[2 * i], rows, times: counted?.[i] ?? rows };
    })
    .filter(({ times }) => times > 0);
  const rowsOf = rowsByLabel(stretches);
  const passed = new Map<string, number>();
  const marks = stretches.flatMap(({ label, start, rows }) => {
    const step = Math.ceil(rowsOf.get(label)! / MARKS_PER_LABEL) || 1;
    const before = passed.get(label) ?? 0;
    passed.set(label, before + rows);
    const first = Math.ceil(before / step) * step - before;
    return Array.from({ length: Math.ceil((rows - first) / step) }, (_, i) => ({
      label,
      position: start + first + i * step,
      rows: step,
    }));
  });
  const times = await timesAt(
    context,
    lead,
    marks.map(({ position }) => position),
  );
  return { stretches, marks: marks.map(({ label, rows }, i) => ({ label, rows, t: times[i] })) };
}

function rowsByLabel(stretches: { label: string; rows: number }[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { label, rows } of stretches) counts.set(label, (counts.get(label) ?? 0) + rows);
  return counts;
}

/** Folds are unbroken in time. Each class weighs the same, so that a rare one is in several folds. */
function foldCuts(marks: Survey['marks']): number[] {
  const rowsOf = rowsByLabel(marks);
  const cuts: number[] = [];
  let passed = 0;
  for (const { label, t, rows } of marks.toSorted((a, b) => a.t - b.t)) {
    if (passed >= (cuts.length + 1) / FOLDS - 1e-9) cuts.push(t);
    passed += rows / rowsOf.get(label)! / rowsOf.size;
  }
  return cuts;
}

/** Rare classes are kept whole, and the others share what room is left. */
function sampleRates(counts: number[], room: number): number[] {
  const rates = counts.map(() => 1);
  const rising = [...counts.keys()].sort((a, b) => counts[a] - counts[b]);
  rising.forEach((c, nth) => {
    rates[c] = Math.min(room / (counts.length - nth) / counts[c], 1);
    room -= rates[c] * counts[c];
  });
  return rates;
}

function chooseFeatures(request: TrainRequest, stretches: Survey['stretches']): FeatureSet {
  const kind = request.features ?? (request.method === 'ensemble' ? 'window' : 'raw');
  if (kind !== 'window') return { kind };
  const faults = stretches.filter(({ label }) => label !== NORMAL);
  // The length of the fault that a faulty row is in, on average.
  const usual = total(faults, ({ rows }) => rows * rows) / total(faults, ({ rows }) => rows);
  return { kind, medium: mediumWindow(usual || 0) };
}

export const survey: Stage<TrainRequest, { metrics: string[]; sources: LabelledSource[] }, Survey> =
  {
    async map(_, { metrics, sources }, context) {
      const parts: Omit<Survey, 'metrics'>[] = [];
      for await (const [source, indexes] of indexSources(context, sources)) {
        const pieces = (await cutPieces(context, source, indexes, PIECE))
          .map((piece) => ({ ...piece, spans: piece.spans.filter((s) => overlaps(s, piece)) }))
          .filter(({ spans }) => spans.length > 0);
        parts.push({ pieces, ...(await surveySource(context, source, indexes)) });
      }
      return { output: { metrics, ...joined(parts) } };
    },

    async reduce(request, outputs): Promise<Gathering[]> {
      const { pieces, stretches, marks } = joined(outputs);
      const { metrics } = outputs[0];
      const rowsOf = rowsByLabel(stretches);
      const labelled = total(stretches, ({ times }) => times);
      if (labelled < LEAST_ROWS) {
        throw new InputError(
          `The labelled ranges hold ${labelled} rows of readings, and training needs at least ${LEAST_ROWS}`,
        );
      }
      const faults = [...rowsOf.keys()].filter((label) => label !== NORMAL).sort();
      const classes = rowsOf.has(NORMAL) ? [NORMAL, ...faults] : faults;
      const features = chooseFeatures(request, stretches);
      const schema = { metrics, classes, features, select: request.select };
      checkClasses(request, schema);

      const width = featureLevels(features, metrics.length).length;
      const room = Math.min(SAMPLE.rows, SAMPLE.values[request.method] / width);
      const counts = classes.map((label) =>
        total(stretches, (one) => (one.label === label ? one.times : 0)),
      );
      const plan = { schema, cuts: foldCuts(marks), rates: sampleRates(counts, room) };
      const work = total(pieces, ({ readings }) => readings) / PIECE.readings / PIECES_PER_SHARD;
      const shards =
        request.shards ?? Math.ceil(Math.max(work, pieces.length / SOURCES_PER_SHARD, 2));
      return shared(pieces, Math.min(shards, 200)).map((some) => ({ ...plan, pieces: some }));
    },
  };

function joined(parts: Omit<Survey, 'metrics'>[]): Omit<Survey, 'metrics'> {
  return {
    pieces: parts.flatMap(({ pieces }) => pieces),
    stretches: parts.flatMap(({ stretches }) => stretches),
    marks: parts.flatMap(({ marks }) => marks),
  };
}
