// Training's second and third stages: features for the labelled rows, and one table of them.
import { featureLevels, featureReach, fitNormalCheck, mergeCounts } from '#algorithms';
import type { TrainRequest } from '#domain';
import { type Stage, total } from '../analysis.js';
import { type Prepared, type Schema, fitShards, prepare } from './fit.js';
import { type Gathered, Gatherer, arrayFor, hasCheck } from './gatherer.js';
import { indexSources, rangesOf, replay } from './pieces.js';
import type { Gathering } from './survey.js';

const GATHER_STAGE = 1;

interface Assembly {
  schema: Schema;
  shards: number;
}

export const gather: Stage<TrainRequest, Gathering, Schema> = {
  async map(request, input, context) {
    const parts: Gathered[] = [];
    const isCountOnly = request.method === 'naive-bayes' && input.schema.features.kind === 'raw';
    const history = featureReach(input.schema.features);
    const rejected = await context.rejectedOf(input.pieces.flatMap((piece) => rangesOf(piece)));
    for await (const indexed of indexSources(context, input.pieces, history)) {
      const [piece, indexes] = indexed;
      const gatherer = new Gatherer(request, input, piece);
      await replay(context, indexed, (t, values) => gatherer.addRow(t, values), {
        rejected: rejected.splice(0, indexes.length),
        visitAligned: isCountOnly ? (t, columns) => gatherer.addAligned(t, columns) : undefined,
      });
      parts.push(gatherer.result());
    }
    return { output: input.schema, detail: parts };
  },
  reduce: async (_, outputs): Promise<Assembly[]> => [
    { schema: outputs[0], shards: outputs.length },
  ],
};

function joined(arrays: Uint8Array[]): Uint8Array {
  const all = new Uint8Array(total(arrays, ({ length }) => length));
  let at = 0;
  for (const one of arrays) {
    all.set(one, at);
    at += one.length;
  }
  return all;
}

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
    const labels = joined(parts.map((part) => part.labels));
    const prepared: Prepared = prepare(request, {
      schema,
      examples: { columns: columnsOf(schema, parts, levels.length), levels, labels, classes },
      folds: joined(parts.map((part) => part.folds)),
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
