// Tries every model from earlier moments, and blends them by how well they did.
import { changes, meanOf } from './history.js';
import type { Model, Training } from './models/model.js';

const ORIGINS = 28;
/** Origins reach back this many seasons, or this many horizons if that is further. */
const TRIAL_SEASONS = 8;
const TRIAL_HORIZONS = 4;
/** The backtest looks at most this far ahead, and takes at most this share of the history. */
const LONGEST_TRIAL = 300;
const TRIAL_SHARE = 0.4;
/** A model with 12% more error gets half the weight. */
const SHARPNESS = 6;
const ORIGINS_PER_HALVING = 20;
/** At each step, this share of the weight is dropped from the highest forecasts and the lowest. */
const TRIM = 0.2;
const LEAST_WEIGHT = 0.01;

export interface Blend {
  values: Float64Array;
  /** By falling weight. */
  models: { name: string; weight: number }[];
  /** For each origin, the blend's and the naive model's errors by step; NaN where nothing is known. */
  errors: Float64Array[];
  naiveErrors: Float64Array[];
  /** Steps from the first origin on. */
  span: number;
}

/** Spaced so as to fall on all parts of a season. A gap moves them to before it. */
function originsOf({ known, period, horizon }: Training): number[] {
  // Two values past the naive model's needs let the simplest of its rivals take part.
  const first = period ? period + 2 : 2;
  const usable = [...known.keys()].filter((i) => i >= first && known[i] && known[i - 1]);
  const wanted = Math.max(TRIAL_SEASONS * Math.max(period, 12), TRIAL_HORIZONS * horizon);
  const span = Math.min(wanted, Math.max(Math.ceil(TRIAL_SHARE * known.length), 4), usable.length);
  const count = Math.min(ORIGINS, span);
  return Array.from({ length: count }, (_, i) =>
    usable.at(-Math.ceil((span * (count - i)) / count))!,
  );
}

function errorsOf({ y, known }: Training, origin: number, forecast: Float64Array): Float64Array {
  return forecast.map((value, h) => (known[origin + h] ? y[origin + h] - value : NaN));
}

/** The mean logarithm of each trial's error, so that no one upset decides. Later trials count more. */
function lossOf(trials: Float64Array[], floor: number): number {
  let [sum, weights] = [0, 0];
  trials.forEach((errors, i) => {
    let [size, count] = [0, 0];
    for (const error of errors) {
      if (Number.isNaN(error)) continue;
      size += Math.abs(error);
      count++;
    }
    const weight = count * 2 ** (i / ORIGINS_PER_HALVING);
    sum += weight * Math.log(size / count + floor);
    weights += weight;
  });
  return sum / weights;
}

function trimmedMean(forecasts: Float64Array[], weights: number[]): Float64Array {
  const order = [...weights.keys()];
  return forecasts[0].map((best, h) => {
    // The order changes little from step to step, which suits an insertion sort.
    for (let i = 1; i < order.length; i++) {
      for (let j = i; j > 0 && forecasts[order[j]][h] < forecasts[order[j - 1]][h]; j--)
        [order[j], order[j - 1]] = [order[j - 1], order[j]];
    }
    let [sum, below] = [0, 0];
    for (const model of order) {
      const share = Math.min(below + weights[model], 1 - TRIM) - Math.max(below, TRIM);
      if (share > 0) sum += share * (forecasts[model][h] - best);
      below += weights[model];
    }
    return best + sum / (1 - 2 * TRIM);
  });
}

/** Undefined when there is no moment to try the models from. */
export function blend(training: Training, candidates: [string, Model][]): Blend | undefined {
  const { y, horizon } = training;
  const origins = originsOf(training);
  if (origins.length === 0) return undefined;
  const floor = 1e-3 * meanOf(changes(y), Math.abs) + 1e-14;
  const tried = candidates
    .filter(([, { needs }]) => needs <= origins[0])
    .map(([name, model]) => {
      const predict = model.start(training);
      const forecasts = [...origins, y.length].map((origin) => {
        const ahead = origin < y.length ? Math.min(y.length - origin, LONGEST_TRIAL) : Infinity;
        const out = new Float64Array(Math.min(horizon, ahead));
        predict(origin, out);
        return out;
      });
      const errors = origins.map((origin, i) => errorsOf(training, origin, forecasts[i]));
      return { name, forecasts, errors, loss: lossOf(errors, floor) };
    })
    .filter(({ forecasts }) => forecasts.every((values) => values.every(Number.isFinite)));

  const least = Math.min(...tried.map(({ loss }) => loss));
  const chosen = tried
    .map((model) => ({ ...model, merit: Math.exp(SHARPNESS * (least - model.loss)) }))
    .filter(({ merit }) => merit >= LEAST_WEIGHT)
    .sort((a, b) => b.merit - a.merit);
  const merits = chosen.reduce((sum, { merit }) => sum + merit, 0);
  const weights = chosen.map(({ merit }) => merit / merits);
  const blendAt = (i: number) =>
    trimmedMean(
      chosen.map(({ forecasts }) => forecasts[i]),
      weights,
    );
  return {
    values: blendAt(origins.length),
    models: chosen.map(({ name }, i) => ({ name, weight: weights[i] })),
    errors: origins.map((origin, i) => errorsOf(training, origin, blendAt(i))),
    naiveErrors: tried[0].errors,
    span: y.length - origins[0],
  };
}
