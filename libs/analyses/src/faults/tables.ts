// Tables with no time column, as a classifier's rows.
import { type Examples, type TrainedModel, bounded } from '#algorithms';
import { FAULT_LIMITS, InputError, quote } from '#domain';

/** A nominal column with more values is taken to hold names, which predict nothing. */
const MOST_VALUES = 255;

export interface Table {
  attributes: { name: string; type: string; values?: string[] }[];
  rows: (number | string | null)[][];
}

export function checkInputs(inputs: string[], limit: number = FAULT_LIMITS.inputs): string[] {
  if (inputs.length <= limit) return inputs;
  throw new InputError(
    `A classifier takes at most ${limit} inputs, and these are ${inputs.length}. Select fewer.`,
  );
}

/** The position of the column with this name or, failing that, with it in another case. Else -1. */
export function findColumn({ attributes }: Table, name: string): number {
  const names = attributes.map((attribute) => attribute.name);
  return findText(names, name);
}

export function findText(texts: string[], text: string): number {
  const exact = texts.indexOf(text);
  return exact >= 0 ? exact : texts.findIndex((one) => one.toLowerCase() === text.toLowerCase());
}

export function columnNamed(table: Table, name: string): number {
  const at = findColumn(table, name);
  if (at >= 0) return at;
  const names = table.attributes.slice(0, 20).map((attribute) => quote(attribute.name));
  throw new InputError(`The table has no column ${quote(name)}. It has ${names.join(', ')}`);
}

/** With `values`, each cell's position among them. What is missing, or not among them, is NaN. */
export function numbersOf(
  { attributes, rows }: Table,
  at: number,
  values?: string[],
): Float64Array {
  const codes = new Map<number | string, number>();
  const numbers = new Float64Array(rows.length).fill(NaN);
  for (let row = 0; row < rows.length; row++) {
    const cell = rows[row][at];
    if (cell === null) continue;
    if (values) {
      if (!codes.has(cell)) codes.set(cell, findText(values, String(cell)));
      if (codes.get(cell)! >= 0) numbers[row] = codes.get(cell)!;
    } else if (typeof cell === 'number') numbers[row] = bounded(cell);
    else {
      throw new InputError(
        `Column ${quote(attributes[at].name)} must hold numbers, but row ${row + 1} has ${quote(cell)}`,
      );
    }
  }
  return numbers;
}

export interface LabelledTable extends Pick<TrainedModel, 'metrics' | 'classes' | 'table'> {
  examples: Examples;
  notes: string[];
}

/** The rows that have a label, which is in the last column unless `label` names another. */
export function labelledTable(
  whole: Table,
  { label, ignore }: { label?: string; ignore: string[] },
): LabelledTable {
  const { attributes } = whole;
  const target = label === undefined ? attributes.length - 1 : columnNamed(whole, label);
  const { name, values: declared } = attributes[target];
  const table = { attributes, rows: whole.rows.filter((row) => row[target] !== null) };
  const found = new Set(table.rows.map((row) => String(row[target])));
  if (found.size === 0) throw new InputError(`No row has a label in column ${quote(name)}`);
  if (found.size > FAULT_LIMITS.classes) {
    throw new InputError(
      `Column ${quote(name)} has ${found.size} different labels, and the limit is ${FAULT_LIMITS.classes}. Is it the labels' column?`,
    );
  }
  const classes = declared?.filter((value) => found.has(value)) ?? [...found].sort();

  const ignored = [target, ...ignore.map((other) => columnNamed(whole, other))];
  const offered = [...attributes.keys()].filter((at) => !ignored.includes(at));
  const isUsable = (at: number) =>
    attributes[at].type === 'numeric' || (attributes[at].values?.length ?? Infinity) <= MOST_VALUES;
  const inputs = offered.filter(isUsable);
  if (inputs.length === 0)
    throw new InputError('Beside the labels, the table needs a numeric or nominal column');
  const metrics = checkInputs(inputs.map((at) => attributes[at].name));
  const values = inputs.map((at) => attributes[at].values);
  const unused = offered.filter((at) => !isUsable(at)).map((at) => attributes[at].name);
  return {
    metrics,
    classes,
    table: { label: name, values },
    examples: {
      columns: inputs.map((at, i) => numbersOf(table, at, values[i])),
      levels: values.map((some) => some?.length ?? 0),
      labels: Uint8Array.from(numbersOf(table, target, classes)),
      classes: classes.length,
    },
    notes: unused.length > 0 ? [`Left out, as free text or dates: ${unused.join(', ')}.`] : [],
  };
}
