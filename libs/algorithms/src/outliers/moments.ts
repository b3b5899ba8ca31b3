/** `squares` is the sum of squared deviations from the mean. */
export interface Moments {
  count: number;
  mean: number;
  squares: number;
}

export const NO_MOMENTS: Moments = { count: 0, mean: 0, squares: 0 };

/** Constant values give exactly their value and no deviation. */
export function momentsOf(values: ArrayLike<number>): Moments {
  const count = values.length;
  if (count === 0) return NO_MOMENTS;
  let [sum, squares] = [0, 0];
  for (let i = 0; i < count; i++) sum += values[i] - values[0];
  const mean = values[0] + sum / count;
  for (let i = 0; i < count; i++) squares += (values[i] - mean) * (values[i] - mean);
  return { count, mean, squares };
}

/** Chan's pairwise update, which never subtracts one large sum of squares from another. */
export function mergeMoments(a: Moments, b: Moments): Moments {
  if (a.count === 0 || b.count === 0) return a.count === 0 ? b : a;
  const count = a.count + b.count;
  const gap = b.mean - a.mean;
  return {
    count,
    mean: a.mean + (gap * b.count) / count,
    squares: a.squares + b.squares + (gap * gap * a.count * b.count) / count,
  };
}

/** Divides by n - 1. 0 for fewer than two values. */
export const deviationOf = ({ count, squares }: Moments) =>
  count > 1 ? Math.sqrt(squares / (count - 1)) : 0;

/** The same for several columns. `products[i][j]`, for j up to i, sums the deviations' products. */
export interface CoMoments {
  count: number;
  means: number[];
  products: number[][];
}

export function coMomentsOf(columns: Float64Array[]): CoMoments {
  const means = columns.map((column) => momentsOf(column).mean);
  const centred = columns.map((column, c) => column.map((value) => value - means[c]));
  const products = centred.map((a, i) =>
    centred.slice(0, i + 1).map((b) => {
      let sum = 0;
      for (let row = 0; row < a.length; row++) sum += a[row] * b[row];
      return sum;
    }),
  );
  return { count: columns[0].length, means, products };
}

export function mergeCoMoments(a: CoMoments, b: CoMoments): CoMoments {
  if (a.count === 0 || b.count === 0) return a.count === 0 ? b : a;
  const count = a.count + b.count;
  const gaps = a.means.map((mean, i) => b.means[i] - mean);
  return {
    count,
    means: a.means.map((mean, i) => mean + (gaps[i] * b.count) / count),
    products: a.products.map((row, i) =>
      row.map((sum, j) => sum + b.products[i][j] + (gaps[i] * gaps[j] * a.count * b.count) / count),
    ),
  };
}

export const deviationsOf = ({ count, products }: CoMoments) =>
  products.map((row, i) => deviationOf({ count, mean: 0, squares: row[i] }));
