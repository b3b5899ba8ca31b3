// Training's second and third stages: features for the labelled rows, and one table of them.
import {
  type BayesCounts,
  NORMAL,
  countRow,
  createCounts,
  createFeatures,
  describeFeatures,
  featureLevels,
  featureReach,
  fitNormalCheck,
  mergeCounts,
  observeFeatures,
  seededRandom,
} from '#algorithms';
import type { TrainRequest } from '#domain';
import { type Stage, type StepContext, total } from '../analysis.js';
import type { SeriesIndex } from '../series-index.js';
import { FOLDS, type Prepared, type Schema, fitShards, prepare } from './fit.js';
import { type Piece, indexSources, replay } from './pieces.js';
import type { Gathering, LabelledSource } from './survey.js';

const GATHER_STAGE = 1;
/** The sample keeps runs of rows, since the distance to normal is also judged by how long it lasts. */
const RUN_ROWS = 64;

/** What one piece gave. */
interface Gathered {
  source: string;
  /** Of every labelled row, by class. */
  rows: number[];
  /** For naive Bayes: of every labelled row, by fold. */
  counts: BayesCounts[];
  /** The rest is of the sampled rows, one after another. */
  labels: Uint8Array;
  folds: Uint8Array;
  values: Float32Array | Float64Array;
  signs: Float32Array;
}

const hasCheck = ({ method }: TrainRequest, { features, classes }: Schema) =>
  method === 'ensemble' && features.kind === 'window' && classes[0] === NORMAL;

/** Single precision halves the ensemble's many features. A raw value needs all its digits. */
const arrayFor = ({ features }: Schema) => (features.kind === 'raw' ? Float64Array : Float32Array);

/** Rows of numbers, added to one growing array. */
class Pile<Items extends Float32Array | Float64Array> {
  private items: Items;
  private length = 0;

  constructor(private readonly Type: new (length: number) => Items) {
    this.items = new Type(1024);
  }

  add(row: Float64Array): void {
    if (this.length + row.length > this.items.length) {
      const larger = new this.Type(2 * (this.length + row.length));
      larger.set(this.items);
      this.items = larger;
    }
    this.items.set(row, this.length);
    this.length += row.length;
  }

  all(): Items {
    return this.items.slice(0, this.length) as Items;
  }
}

async function gatherPiece(
  request: TrainRequest,
  { schema, cuts, rates }: Gathering,
  indexed: [Piece<LabelledSource>, SeriesIndex[]],
  context: StepContext,
): Promise<Gathered> {
  const [{ source, series, spans, from, to }] = indexed;
  const { classes, metrics } = schema;
  const features = createFeatures(schema.features, metrics.length);
  const levels = featureLevels(schema.features, metrics.length);
  const isCounted = request.method === 'naive-bayes';
  const counts = Array.from({ length: isCounted ? FOLDS : 0 }, () =>
    createCounts(levels, classes.length),
  );
  const values = new Pile<Float32Array | Float64Array>(arrayFor(schema));
  const signs = new Pile(Float32Array);
  const [labels, folds, rows] = [[] as number[], [] as number[], classes.map(() => 0)];
  const labelOf = spans.map(({ label }) => classes.indexOf(label));
  const random = seededRandom(`${request.seed} ${source} ${from}`);
  const phases = classes.map(random);
  const run = hasCheck(request, schema) ? RUN_ROWS : 1;

  let span = 0;
  let fold = 0;
  const visit = (t: number, readings: Float64Array) => {
    observeFeatures(features, t, readings);
    while (span < spans.length && spans[span].to <= t) span++;
    if (t < from || span === spans.length || t < spans[span].from || labelOf[span] < 0) return;
    while (fold < cuts.length && cuts[fold] <= t) fold++;
    const label = labelOf[span];
    const progress = phases[label] + rates[label] * Math.floor(rows[label]++ / run);
    const isSampled = progress - Math.floor(progress) < rates[label];
    if (isSampled || isCounted) describeFeatures(features, t);
    if (isCounted) countRow(counts[fold], features.row, label);
    if (!isSampled) return;
    labels.push(label);
    folds.push(fold);
    values.add(features.row);
    if (run > 1) signs.add(features.signs);
  };
  const ranges = series.flatMap((one) => (one ? [{ series: one, from, to }] : []));
  await replay(context, indexed, visit, await context.rejectedOf(ranges));
  return {
    source,
    rows,
    counts,
    labels: Uint8Array.from(labels),
    folds: Uint8Array.from(folds),
    values: values.all(),
    signs: signs.all(),
  };
}

interface Assembly {
  schema: Schema;
  shards: number;
}

export const gather: Stage<TrainRequest, Gathering, Schema> = {
  async map(request, input, context) {
    const parts: Gathered[] = [];
    const history = featureReach(input.schema.features);
    for await (const indexed of indexSources(context, input.pieces, history))
      parts.push(await gatherPiece(request, input, indexed, context));
    return { output: input.schema, detail: parts };
  },
  reduce: async (_, outputs): Promise<Assembly[]> => [
    { schema: outputs[0], shards: outputs.length },
  ],
};

function columnsOf(schema: Schema, parts: Gathered[], width: number) {
  const rows = total(parts, ({ labels }) => labels.length);
  const columns = Array.from({ length: width }, () => new (arrayFor(schema))(rows));
  let row = 0;
  for (const { values } of parts)
    for (let at = 0; at < values.length; row++)
      for (let f = 0; f < width; f++) columns[f][row] = values[at++];
  return columns;
}

function checkFor(parts: Gathered[], labels: Uint8Array, classes: number) {
  const rowsOf = new Map<string, number>();
  const signs = parts.flatMap(({ source, signs: all, labels: { length } }) => {
    rowsOf.set(source, (rowsOf.get(source) ?? 0) + length);
    const width = all.length / length;
    return Array.from({ length }, (_, i) => all.subarray(i * width, (i + 1) * width));
  });
  const sources = [...rowsOf].map(([source, rows]) => ({ source, rows }));
  return fitNormalCheck({ signs, labels, classes, sources });
}

export const assemble: Stage<TrainRequest, Assembly> = {
  async map(request, { schema, shards }, context) {
    const parts: Gathered[] = [];
    for (let shard = 0; shard < shards; shard++)
      for (const part of await context.detail<Gathered[]>(GATHER_STAGE, shard)) parts.push(part);

    const classes = schema.classes.length;
    const levels = featureLevels(schema.features, schema.metrics.length);
    const labels = Uint8Array.from(parts.flatMap((part) => [...part.labels]));
    const prepared: Prepared = prepare(request, {
      schema,
      examples: { columns: columnsOf(schema, parts, levels.length), levels, labels, classes },
      folds: Uint8Array.from(parts.flatMap((part) => [...part.folds])),
      rows: schema.classes.map((_, c) => total(parts, ({ rows }) => rows[c])),
      counts: parts[0].counts.map((_, fold) =>
        mergeCounts(parts.map(({ counts }) => counts[fold])),
      ),
      normal: hasCheck(request, schema) ? checkFor(parts, labels, classes) : undefined,
    });
    return { output: null, detail: prepared };
  },
  reduce: async (request) => fitShards(request, GATHER_STAGE + 1),
};
