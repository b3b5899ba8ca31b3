import { quantileSorted } from '../statistics.js';
import { normalUpperQuantile } from './distributions.js';
import type { Moments } from './moments.js';
import { type Side, tietjenMoore } from './normal-tests.js';
import type { Tails } from './tails.js';

const DRAWS = 10_000;
/** The sums of this many readings between the tails are as good as normal. */
const LARGE_MIDDLE = 60;

const density = (z: number) => Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);

/** Draws the moments of `count` normal values between `a` and `b`, which enclose `share` of them all. */
function drawMiddle(
  count: number,
  a: number,
  b: number,
  share: number,
  normal: () => number,
): Moments {
  const [atA, atB] = [density(a) / share, density(b) / share];
  const first = atA - atB;
  const second = 1 + a * atA - b * atB;
  const fourth = 3 * second + a * a * a * atA - b * b * b * atB;
  const variance = second - first * first;
  // A cube of a normal value has the skew that a sum of squares has.
  const spread = (fourth / (second * second) - 1) / (9 * count);
  return {
    count,
    mean: first + normal() * Math.sqrt(variance / count),
    squares: (count - 1) * variance * (1 - spread + normal() * Math.sqrt(spread)) ** 3,
  };
}

/** Draws order statistics from each end inwards, so that the cost does not grow with `count`. */
function drawTails(count: number, k: number, random: () => number): Tails {
  const uniform = () => random() || 0.5;
  const size = count < 2 * k + LARGE_MIDDLE ? count : 2 * k;
  const ends = Array.from({ length: size }, (_, t) => ({ t, x: 0 }));
  const outside = [0, 0];
  for (let drawn = 0; drawn < size; drawn++) {
    const end = drawn % 2;
    outside[end] -=
      (1 - outside[0] - outside[1]) * Math.expm1(Math.log(uniform()) / (count - drawn));
    const z = normalUpperQuantile(outside[end]);
    if (end === 0) ends[drawn >> 1].x = -z;
    else ends[size - 1 - (drawn >> 1)].x = z;
  }
  if (size === count) return { ends, middle: { count: 0, mean: 0, squares: 0 } };
  const share = 1 - outside[0] - outside[1];
  const normal = () => normalUpperQuantile(uniform());
  return { ends, middle: drawMiddle(count - size, ends[k - 1].x, ends[k].x, share, normal) };
}

/** The `alpha` quantile of the Tietjen-Moore statistic over simulated normal samples of `count`. */
export function tietjenMooreCritical(
  count: number,
  k: number,
  alpha: number,
  side: Side,
  random: () => number,
): number {
  const statistics = new Float64Array(DRAWS).map(
    () => tietjenMoore(drawTails(count, k, random), k, side, 0).statistic,
  );
  return quantileSorted(statistics.sort(), alpha);
}
