// Least squares by Givens rotations without square roots (Gentleman 1974; Miller's AS 274). Rows
// are added one at a time, and two factors merge, so neither needs the rows again.

/** The triangular factor R of a QR decomposition, as sqrt(`scales`) times the unit triangle `rows`. */
export interface Factor {
  scales: Float64Array;
  rows: Float64Array;
}

/** `columns` includes the target, which comes last. `ridge` draws the coefficients towards 0. */
export function createFactor(columns: number, ridge = 0): Factor {
  return {
    scales: new Float64Array(columns).fill(ridge, 0, -1),
    rows: new Float64Array(columns * columns),
  };
}

/** Overwrites `row`. */
export function addRow({ scales, rows }: Factor, row: Float64Array, weight = 1): void {
  const size = scales.length;
  for (let i = 0; i < size && weight > 0; i++) {
    const pivot = row[i];
    const scale = scales[i] + weight * pivot * pivot;
    if (pivot === 0 || scale === 0) continue;
    const cos = scales[i] / scale;
    const sin = (weight * pivot) / scale;
    scales[i] = scale;
    weight *= cos;
    for (let j = i + 1, at = i * size + j; j < size; j++, at++) {
      const value = row[j];
      row[j] = value - pivot * rows[at];
      rows[at] = cos * rows[at] + sin * value;
    }
  }
}

/** The triangle's entry. Its diagonal is not stored. */
export function entryOf({ scales, rows }: Factor, row: number, column: number): number {
  return row === column ? 1 : rows[row * scales.length + column];
}

/** Adds the rows that made `other`, or only some of their `columns`. */
export function mergeFactor(into: Factor, other: Factor, columns = [...other.scales.keys()]): void {
  other.scales.forEach((scale, i) => {
    const row = Float64Array.from(columns, (column) => entryOf(other, i, column));
    addRow(into, row, scale);
  });
}

/** The coefficients that best give one column from those before it. */
export function solve({ scales, rows }: Factor, target = scales.length - 1): Float64Array {
  const size = scales.length;
  const coefficients = new Float64Array(target);
  for (let i = target - 1; i >= 0; i--) {
    let value = rows[i * size + target];
    for (let j = i + 1; j < target; j++) value -= rows[i * size + j] * coefficients[j];
    coefficients[i] = value;
  }
  return coefficients;
}
