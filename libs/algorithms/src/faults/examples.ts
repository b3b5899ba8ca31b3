/** Labelled rows, a column for each feature. NaN is a missing value. */
export interface Examples {
  columns: (Float32Array | Float64Array)[];
  /** For each feature, how many values it can take, numbered from 0, or 0 if it is numeric. */
  levels: number[];
  labels: Uint8Array;
  classes: number;
}

export function zeros(length: number): number[] {
  const all = [];
  while (all.length < length) all.push(0);
  return all;
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

/** The first position of the largest value at or after `from`. */
export function argMax(values: ArrayLike<number>, from = 0): number {
  let best = from;
  for (let i = from + 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

export function readRow({ columns }: Examples, at: number, row: Float64Array): Float64Array {
  for (let f = 0; f < columns.length; f++) row[f] = columns[f][at];
  return row;
}

export function rowsWhere(count: number, isWanted: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(count);
  let kept = 0;
  for (let row = 0; row < count; row++) if (isWanted(row)) rows[kept++] = row;
  return rows.subarray(0, kept);
}
