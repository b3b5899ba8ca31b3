// Models that repeat earlier seasons.
import { decompose } from '../decomposition.js';
import { changes, meanOf } from '../history.js';
import { type Model, medianOfFew } from './model.js';

const CYCLES_FOR_PROFILE = 8;

/** The last season again. With `drifts`, moved by as much as it had moved from the one before. */
export const lastSeason = (period: number, drifts = false): Model => ({
  needs: drifts ? period + 1 : period,
  start:
    ({ y }) =>
    (origin, out) => {
      const move = drifts
        ? meanOf(changes(y.subarray(0, origin).subarray(-2 * period), period))
        : 0;
      for (let h = 0; h < out.length; h++)
        out[h] = (h < period ? y[origin + h - period] : out[h - period]) + move;
    },
});

/** Another model, on the latest values less their season. */
export const adjusted = (period: number, model: Model): Model => ({
  needs: period + 2,
  start: (training) => (origin, out) => {
    const recent = training.y.subarray(0, origin).subarray(-CYCLES_FOR_PROFILE * period);
    const { profile } = decompose(recent, period);
    const y = recent.map((value, i) => value - profile[i % period]);
    model.start({ ...training, y })(y.length, out);
    for (let h = 0; h < out.length; h++) out[h] += profile[(y.length + h) % period];
  },
});

export interface Likeness {
  /** Steps between the moments that are compared with the present. */
  every: number;
  /** How many of the most alike to follow. */
  count: number;
  /** How much of the last season's difference in level is taken to last. */
  lasting: number;
  /** Above 1, it favours moments a whole number of weeks ago. */
  otherWeekday?: number;
}

/** A passing difference from an analogue falls to this share over one season. */
const FADE = 0.03;
/** An analogue this many seasons old counts as twice as unlike. */
const AGEING = 40;

/** The median of what followed the earlier moments whose last season was most like the present's. */
export const analogues = (period: number, likeness: Likeness): Model => ({
  needs: likeness.every + period,
  start:
    ({ y }) =>
    (origin, out) => {
      const { every, count, lasting, otherWeekday = 1 } = likeness;
      const found = [];
      for (let ago = every; ago + period <= origin && ago <= AGEING * 2 * every; ago += every) {
        let [shift, distance] = [0, 0];
        for (let i = origin - period; i < origin; i++) shift += y[i] - y[i - ago];
        shift *= lasting / period;
        for (let back = 1; back <= period; back++)
          distance +=
            Math.abs(y[origin - back] - y[origin - back - ago] - shift) * (2 - back / period);
        distance *= (1 + ago / period / AGEING) * (ago % (7 * period) ? otherWeekday : 1);
        found.push({ ago, shift, distance, passing: y[origin - 1] - y[origin - 1 - ago] - shift });
      }
      const nearest = found.sort((a, b) => a.distance - b.distance).slice(0, count);
      const values = new Float64Array(nearest.length);
      const fade = FADE ** (1 / period);
      for (let h = 0, left = fade; h < out.length; h++, left *= fade) {
        for (let i = 0; i < nearest.length; i++) {
          const { ago, shift, passing } = nearest[i];
          values[i] = (h < ago ? y[origin + h - ago] : out[h - ago]) + shift + left * passing;
        }
        out[h] = medianOfFew(values);
      }
    },
});
