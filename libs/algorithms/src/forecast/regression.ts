// What a factor says when its columns are a constant 1, the predictors and the target. Rotating
// the constant out first is what centres the others.
import { type Factor, createFactor, entryOf, mergeFactor, solve } from './least-squares.js';

/** A column is collinear when the earlier ones leave less than this share of its spread. */
const COLLINEAR = 1e-7;
/** A column is constant when its spread is less than this share of its size. */
const CONSTANT = 1e-14;

export type Term =
  | { coefficient: number; standardError: number | null }
  /** Earlier predictors that make up this one. There are none when it is constant. */
  | { collinearWith: number[] };

export interface Regression {
  intercept: { coefficient: number; standardError: number | null };
  terms: Term[];
  /** The mean squared residual. */
  mse: number;
  /** Null when there are no more rows than coefficients. */
  residualSd: number | null;
  /** Null when the target is constant. */
  rSquared: number | null;
}

/** A column's sum of squares: about its mean from row 1 on, and about 0 from row 0. */
function squares(factor: Factor, column: number, fromRow = 1): number {
  let sum = 0;
  for (let row = fromRow; row <= column; row++)
    sum += factor.scales[row] * entryOf(factor, row, column) ** 2;
  return sum;
}

const roundingIn = (factor: Factor, column: number) => CONSTANT ** 2 * squares(factor, column, 0);
const isConstant = (factor: Factor, column: number) =>
  squares(factor, column) <= roundingIn(factor, column);

function narrowed(factor: Factor, columns: number[]): Factor {
  const narrow = createFactor(columns.length);
  mergeFactor(narrow, factor, columns);
  return narrow;
}

/** Which of the `kept` predictors make up this column, or undefined when it adds something. */
function makeUp(factor: Factor, kept: number[], column: number): number[] | undefined {
  if (isConstant(factor, column)) return [];
  const narrow = narrowed(factor, [...kept, column]);
  const negligible = COLLINEAR ** 2 * squares(factor, column) + roundingIn(factor, column);
  if (narrow.scales[kept.length] > negligible) return undefined;
  const shares = solve(narrow);
  return kept.filter((other, i) => shares[i] ** 2 * squares(factor, other) > negligible);
}

/** The diagonal of the inverse of X'X. */
function variances(factor: Factor): Float64Array {
  const result = factor.scales.slice(0, -1).map((scale) => 1 / scale);
  for (let column = 1; column < result.length; column++)
    solve(factor, column).forEach((share, i) => (result[i] += share ** 2 / factor.scales[column]));
  return result;
}

/** A collinear predictor is left out and the others are fitted. The factor must hold a row. */
export function regress(factor: Factor): Regression {
  const target = factor.scales.length - 1;
  const kept = [0];
  const collinear = Array.from({ length: target - 1 }, (_, predictor) => {
    const others = makeUp(factor, kept, predictor + 1);
    if (!others) kept.push(predictor + 1);
    return others?.map((column) => column - 1);
  });
  const fit = narrowed(factor, [...kept, target]);
  const [count, residual] = [fit.scales[0], fit.scales[kept.length]];
  const residualSd = count > kept.length ? Math.sqrt(residual / (count - kept.length)) : null;
  const [coefficients, spread] = [solve(fit), variances(fit)];
  const estimate = (i: number) => ({
    coefficient: coefficients[i],
    standardError: residualSd === null ? null : residualSd * Math.sqrt(spread[i]),
  });
  return {
    intercept: estimate(0),
    terms: collinear.map((collinearWith, predictor) =>
      collinearWith ? { collinearWith } : estimate(kept.indexOf(predictor + 1)),
    ),
    mse: residual / count,
    residualSd,
    rSquared: isConstant(factor, target)
      ? null
      : Math.max(1 - residual / squares(fit, kept.length), 0),
  };
}
