// Distance to normal: how far a row lies from healthy ones, once their correlations are taken out.
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { momentsOf } from '../outliers/moments.js';
import { quantile } from '../statistics.js';
import { SIGNS_PER_METRIC } from './features.js';

/** Keeps metrics that move in lockstep from making any disagreement look enormous. */
const RIDGE = 0.2;
const SPREAD_FLOOR = 0.003;
/** Slow drift is forgiven, up to this many standard deviations. */
const DRIFT = 6;
/** No one direction counts for more than this, squared. */
const CAP = 100;
const PARTS = 5;
const FITTED_ROWS = 4000;
/** Rows over which a slight distance must last. */
export const LASTING_ROWS = 40;

/** Two dimensions a metric: its value and its unrest. */
interface Shape {
  means: Float64Array;
  spreads: Float64Array;
  /** The inverse square root of the correlation matrix. */
  whitening: Float64Array;
}

/** What normal rows look like, and how far those that were held out lay from the rest. */
export interface NormalProfile extends Shape {
  median: number;
  /** From the median to the 90th percentile. Distances and the limits below are in this unit. */
  unit: number;
  lastingLimit: number;
  suddenLimit: number;
  /** For each dimension, a deviation that is unheard of. */
  bounds: Float64Array;
  /** The same for each metric's shift, where sources' levels differ too much for `bounds` to be tight. */
  shiftBounds?: Float64Array;
}

const signOf = (dimension: number) => SIGNS_PER_METRIC * (dimension >> 1) + (dimension & 1);

function fitShape(all: Float32Array[]): Shape {
  const stride = Math.ceil(all.length / FITTED_ROWS);
  const rows = all.filter((_, i) => i % stride === 0);
  const size = (2 * rows[0].length) / SIGNS_PER_METRIC;
  const [means, spreads] = [new Float64Array(size), new Float64Array(size)];
  const columns = Array.from(means, (_, d) => {
    const column = new Float64Array(rows.length).map((_, i) => rows[i][signOf(d)]);
    const { count, mean, squares } = momentsOf(column.filter((value) => !Number.isNaN(value)));
    means[d] = mean;
    // NaN for a metric that these rows lack, which then never deviates.
    spreads[d] = Math.sqrt(squares / count) + SPREAD_FLOOR * Math.abs(means[d & ~1]) + 1e-9;
    return column.map((value) => (value - means[d]) / spreads[d] || 0);
  });
  const correlations = new Matrix(size, size);
  columns.forEach((a, i) => {
    for (let j = 0; j <= i; j++) {
      const b = columns[j];
      let product = 0;
      for (let row = 0; row < a.length; row++) product += a[row] * b[row];
      correlations.set(i, j, product / a.length).set(j, i, product / a.length);
    }
  });
  const { eigenvectorMatrix: axes, realEigenvalues } = new EigenvalueDecomposition(correlations);
  const scaled = axes.clone().divRowVector(realEigenvalues.map((v) => Math.sqrt(v + RIDGE)));
  return {
    means,
    spreads,
    whitening: Float64Array.from(scaled.mmul(axes.transpose()).to1DArray()),
  };
}

/** Fills in `deviations`, in standard ones. A value counts from its normal mean or its own long mean, whichever is nearer. */
export function deviationsOf(
  { means, spreads }: Shape,
  signs: ArrayLike<number>,
  deviations: Float64Array,
): Float64Array {
  for (let d = 0; d < means.length; d++) {
    const deviation = (signs[signOf(d)] - means[d]) / spreads[d] || 0;
    const moved = d & 1 ? 0 : (signs[signOf(d) + 2] - means[d]) / spreads[d] || 0;
    const drift = Math.max(-DRIFT, Math.min(moved, DRIFT));
    deviations[d] =
      Math.abs(deviation - drift) < Math.abs(deviation) ? deviation - drift : deviation;
  }
  return deviations;
}

/** A mean of logarithms, so that many metrics a little off outweigh one that spikes. */
function rawDistance({ whitening }: Shape, deviations: Float64Array): number {
  const size = deviations.length;
  let total = 0;
  for (let i = 0; i < size; i += 2) {
    let value = 0;
    let unrest = 0;
    for (let j = 0; j < size; j++) {
      value += whitening[i * size + j] * deviations[j];
      unrest += whitening[(i + 1) * size + j] * deviations[j];
    }
    total += Math.log((1 + Math.min(value * value, CAP)) * (1 + Math.min(unrest * unrest, CAP)));
  }
  return total / size;
}

export function distanceOf(profile: NormalProfile, deviations: Float64Array): number {
  return (rawDistance(profile, deviations) - profile.median) / profile.unit;
}

/** Turns each dimension's deviation, in place, into a share of what is unheard of. */
export function excessesOf(
  { bounds, shiftBounds }: NormalProfile,
  deviations: Float64Array,
  signs: ArrayLike<number>,
): Float64Array {
  for (let d = 0; d < deviations.length; d++) {
    const excess = deviations[d] / bounds[d];
    const shift = shiftBounds && !(d & 1) ? signs[signOf(d) + 3] / shiftBounds[d >> 1] : 0;
    deviations[d] = Math.abs(shift) > Math.abs(excess) ? shift : excess;
  }
  return deviations;
}

/** The largest share of its bound that a value is from its normal mean, with no drift forgiven. */
export function farthestValue({ means, spreads, bounds }: NormalProfile, signs: ArrayLike<number>) {
  let farthest = 0;
  for (let d = 0; d < means.length; d += 2)
    farthest = Math.max(
      farthest,
      Math.abs(signs[signOf(d)] - means[d]) / spreads[d] / bounds[d] || 0,
    );
  return farthest;
}

export function fitShiftBounds({ means, spreads }: Shape, rows: Float32Array[]): Float64Array {
  return new Float64Array(means.length / 2).map((_, m) => {
    const largest = rows.reduce(
      (most, row) => Math.max(most, Math.abs(row[signOf(2 * m) + 3]) || 0),
      0,
    );
    if (Number.isNaN(spreads[2 * m])) return Infinity;
    return 2 * (largest + SPREAD_FLOOR * Math.abs(means[2 * m])) + 1e-9;
  });
}

function trailingMeans(values: Float64Array): Float64Array {
  let total = 0;
  return values.map(
    (value, i) => (total += value - (values[i - LASTING_ROWS] ?? 0)) / LASTING_ROWS,
  );
}

/**
 * Takes at least five rows of signs, in time order. Each fifth is measured against the others, and
 * `heldOut` gives those distances.
 */
export function fitNormal(rows: Float32Array[]): { profile: NormalProfile; heldOut: Float64Array } {
  const shape = fitShape(rows);
  const raw = new Float64Array(rows.length);
  const bounds = new Float64Array(shape.means.length);
  const deviations = new Float64Array(bounds.length);
  for (let part = 0; part < PARTS; part++) {
    const [start, end] = [part, part + 1].map((n) => Math.floor((n * rows.length) / PARTS));
    const others = fitShape([...rows.slice(0, start), ...rows.slice(end)]);
    for (let i = start; i < end; i++) {
      deviationsOf(others, rows[i], deviations);
      raw[i] = rawDistance(others, deviations);
      for (let d = 0; d < bounds.length; d++) {
        const size = (Math.abs(deviations[d]) * others.spreads[d]) / shape.spreads[d];
        if (size > bounds[d]) bounds[d] = size;
      }
    }
  }
  const median = quantile(raw, 0.5);
  const unit = Math.max(quantile(raw, 0.9) - median, 0.02);
  const heldOut = raw.map((distance) => (distance - median) / unit);
  const profile = {
    ...shape,
    median,
    unit,
    lastingLimit: Math.max(quantile(trailingMeans(heldOut), 0.97), 2.2),
    suddenLimit: Math.max(1.25 * quantile(heldOut, 0.998), 5),
    bounds: bounds.map((size, d) => (1 + (d & 1)) * (1.5 * size + 2)),
  };
  return { profile, heldOut };
}
