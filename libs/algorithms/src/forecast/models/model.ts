/** Evenly spaced values to learn from. */
export interface Training {
  y: Float64Array;
  /** 0 where a value only bridges a gap. */
  known: Uint8Array;
  /** Steps a season, or 0. */
  period: number;
  /** Steps to forecast. */
  horizon: number;
}

/** Fills `out` with the values from `origin` on, using only those before it. Origins must rise. */
export type Predictor = (origin: number, out: Float64Array) => void;

export interface Model {
  /** The fewest values that it can work from. */
  needs: number;
  start: (training: Training) => Predictor;
}

/** The model on logarithms, so that swings grow with the level. Unchanged unless all is positive. */
export function onLogs({ needs, start }: Model): Model {
  return {
    needs,
    start(training) {
      if (training.y.some((value) => value <= 0)) return start(training);
      const predict = start({ ...training, y: training.y.map(Math.log) });
      return (origin, out) => {
        predict(origin, out);
        for (let h = 0; h < out.length; h++) out[h] = Math.exp(out[h]);
      };
    },
  };
}

/** Sorts `values` in place. Quicker than `median` for the handful that a model compares. */
export function medianOfFew(values: Float64Array): number {
  const n = values.length;
  for (let i = 1; i < n; i++) {
    const value = values[i];
    let at = i;
    for (; at > 0 && values[at - 1] > value; at--) values[at] = values[at - 1];
    values[at] = value;
  }
  return (values[(n - 1) >> 1] + values[n >> 1]) / 2;
}
