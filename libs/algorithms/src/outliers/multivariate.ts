// Scores for rows of several columns, each first centred and divided by its standard deviation.
import { type CoMoments, deviationsOf } from './moments.js';
import { dot } from '../statistics.js';

/** A column with less than this share of its variance to itself repeats the others. */
const OWN_VARIANCE = 1e-10;

export interface RowScorer {
  score(row: Float64Array, t: number): number;
  /** The column that contributes most to the score. */
  blame(row: Float64Array, t: number): number;
}

/** Writes row `at` into `row`. A constant column gives 0. */
export function standardiser(moments: CoMoments) {
  const scales = deviationsOf(moments).map((deviation) => (deviation > 0 ? 1 / deviation : 0));
  return (columns: ArrayLike<number>[], at: number, row = new Float64Array(scales.length)) => {
    for (let c = 0; c < row.length; c++) row[c] = (columns[c][at] - moments.means[c]) * scales[c];
    return row;
  };
}

const indexOfLargest = (values: Float64Array) => values.indexOf(Math.max(...values));

/** Leaves out the `dependent` columns: those that are constant, or follow from earlier ones. */
export function mahalanobis(moments: CoMoments): RowScorer & { dependent: number[] } {
  const { products } = moments;
  const size = products.length;
  const norms = products.map((row, i) => Math.sqrt(row[i]));
  // Gram-Schmidt on the correlations. Each axis weighs the columns into one uncorrelated direction.
  const axes: Float64Array[] = [];
  const dependent: number[] = [];
  for (let c = 0; c < size; c++) {
    const correlations = Float64Array.from(products[c], (sum, j) => sum / norms[c] / norms[j] || 0);
    const axis = new Float64Array(c + 1);
    axis[c] = 1;
    let own = correlations[c];
    for (const earlier of axes) {
      const shared = dot(earlier, correlations, earlier.length);
      own -= shared * shared;
      earlier.forEach((weight, j) => (axis[j] -= shared * weight));
    }
    if (own > OWN_VARIANCE) axes.push(axis.map((weight) => weight / Math.sqrt(own)));
    else dependent.push(c);
  }
  const precisions = new Float64Array(size);
  for (const axis of axes) axis.forEach((weight, j) => (precisions[j] += weight * weight));

  return {
    dependent,
    score(row) {
      let sum = 0;
      for (const axis of axes) sum += dot(axis, row, axis.length) ** 2;
      return Math.sqrt(sum);
    },
    // The column whose removal would lower the distance most: the one that the others predict worst.
    blame(row) {
      const pulls = new Float64Array(size);
      for (const axis of axes) {
        const along = dot(axis, row, axis.length);
        for (let j = 0; j < axis.length; j++) pulls[j] += axis[j] * along;
      }
      return indexOfLargest(pulls.map((pull, j) => (pull * pull) / precisions[j] || 0));
    },
  };
}

export interface SampledRow {
  t: number;
  row: Float64Array;
}

/** The mean over the draws of the distance to the nearest sampled row, other than the row itself. */
export function nearestSampled(draws: SampledRow[][]): RowScorer {
  let nearest: Float64Array;
  function distance(draw: SampledRow[], row: Float64Array, t: number): number {
    let least = Infinity;
    for (const sampled of draw) {
      if (sampled.t === t) continue;
      let sum = 0;
      for (let c = 0; c < row.length && sum < least; c++) {
        const gap = row[c] - sampled.row[c];
        sum += gap * gap;
      }
      if (sum >= least) continue;
      least = sum;
      nearest = sampled.row;
    }
    return Math.sqrt(least);
  }
  return {
    score(row, t) {
      let sum = 0;
      for (const draw of draws) sum += distance(draw, row, t);
      return sum / draws.length;
    },
    blame(row, t) {
      const shares = new Float64Array(row.length);
      for (const draw of draws) {
        distance(draw, row, t);
        for (let c = 0; c < row.length; c++) shares[c] += (row[c] - nearest[c]) ** 2;
      }
      return indexOfLargest(shares);
    },
  };
}
