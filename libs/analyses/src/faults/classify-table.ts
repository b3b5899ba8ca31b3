// Labels for the rows of a table.
import {
  type TrainedModel,
  classifyNext,
  createClassifier,
  decide,
  sharesFor,
  statesInBlocks,
} from '#algorithms';
import { type ClassifyTableQuery, InputError, quote } from '#domain';
import { type Table, checkInputs, columnNamed, findColumn, numbersOf } from './tables.js';

export interface TableLabels {
  /** The labels' column, which the table may lack. */
  column: string;
  classes: string[];
  /** One for each row, worked out as they are taken. */
  labels: Iterable<string>;
}

function* rowsOf(columns: Float64Array[]): Generator<number[]> {
  for (let at = 0; at < columns[0].length; at++) yield columns.map((column) => column[at]);
}

/** A model of series takes the rows as one source's readings, in time order. */
export function labelsByModel(model: TrainedModel, table: Table, label?: string): TableLabels {
  const columns = model.metrics.map((name, i) =>
    numbersOf(table, columnNamed(table, name), model.table?.values[i]),
  );
  function* labels(): Generator<string> {
    const state = createClassifier(model);
    let t = 0;
    for (const row of rowsOf(columns)) {
      yield model.table
        ? model.classes[decide(model.decision, sharesFor(model.learned, Float64Array.from(row)))]
        : classifyNext(model, state, t++, row).label;
    }
  }
  return {
    column: label ?? model.table?.label ?? 'label',
    classes: model.classes,
    labels: labels(),
  };
}

/** The paper's states, from every numeric column. */
export function labelsByMethod(query: ClassifyTableQuery, table: Table): TableLabels {
  const { method = 'bands', window, kalman, label = 'state', ignore } = query;
  const ignored = [findColumn(table, label), ...ignore.map((name) => columnNamed(table, name))];
  const inputs = [...table.attributes.keys()].filter(
    (at) => table.attributes[at].type === 'numeric' && !ignored.includes(at),
  );
  if (inputs.length === 0) throw new InputError('The table needs a numeric column');
  const metrics = checkInputs(inputs.map((at) => table.attributes[at].name));
  const columns = inputs.map((at) => numbersOf(table, at));
  columns.forEach((column, i) => {
    const row = method === 'ratio-bins' ? column.findIndex((value) => value < 0) : -1;
    if (row < 0) return;
    throw new InputError(
      `Ratio bins need values of 0 or more, but row ${row + 1} of ${quote(metrics[i])} is ${column[row]}`,
    );
  });
  function* labels(): Generator<string> {
    const model = { method, metrics, window, kalman };
    for (const state of statesInBlocks(model, [...rowsOf(columns)])) yield state.label;
  }
  return { column: label, classes: ['normal', 'minor', 'serious'], labels: labels() };
}
