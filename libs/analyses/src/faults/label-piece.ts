// Labels the rows of one piece of a source.
import {
  type FaultModel,
  classifyColumns,
  classifyNext,
  createClassifier,
  takesColumns,
  warmClassifier,
} from '#algorithms';
import { type ClassifyRow, InputError, firstAtOrAfter, formatSeries } from '#domain';
import type { StepContext } from '../analysis.js';
import type { SeriesIndex } from '../series-index.js';
import { replay } from './pieces.js';
import { Stretches } from './stretches.js';
import type { Subject } from './subjects.js';

/** Rows with each label. */
export type LabelCounts = Map<string, number>;

export function addCount(counts: LabelCounts, label: string, rows: number): void {
  if (rows > 0) counts.set(label, (counts.get(label) ?? 0) + rows);
}

function checkRatios({ series }: Subject, t: number, values: Float64Array): void {
  const negative = values.findIndex((value) => value < 0);
  if (negative < 0) return;
  throw new InputError(
    `Ratio bins need values of 0 or more, but ${formatSeries(series[negative]!)} is ${values[negative]} at ${new Date(t).toISOString()}`,
  );
}

/** Adds to `counts` and, if it is given, to `rows`. Returns the piece's notable stretches. */
export async function labelPiece(
  context: StepContext,
  model: FaultModel,
  indexed: [Subject, SeriesIndex[]],
  { counts, rows }: { counts: LabelCounts; rows?: ClassifyRow[] },
) {
  const [piece] = indexed;
  const { source, tags, from } = piece;
  const state = createClassifier(model, source);
  const stretches = new Stretches(model, piece);

  function visit(t: number, values: Float64Array): void {
    if (t < from) return warmClassifier(model, state, t, values);
    if (model.method === 'ratio-bins') checkRatios(piece, t, values);
    const prediction = classifyNext(model, state, t, values);
    rows?.push({ tags, t, ...prediction });
    addCount(counts, prediction.label, 1);
    stretches.add(t, prediction, values);
  }

  function visitAligned(times: Float64Array, all: Float64Array[]): void {
    const start = firstAtOrAfter(times, from);
    for (let at = 0; at < start; at++)
      visit(
        times[at],
        Float64Array.from(all, (column) => column[at]),
      );
    if (start === times.length) return;
    const [t, columns] = [times.subarray(start), all.map((column) => column.subarray(start))];
    const predictions = classifyColumns(model, state, t, columns);
    for (const [label, count] of predictions.counts) addCount(counts, label, count);
    stretches.addColumns(t, predictions, columns);
  }

  await replay(context, indexed, visit, !rows && takesColumns(model) ? { visitAligned } : {});
  return stretches.notable();
}
