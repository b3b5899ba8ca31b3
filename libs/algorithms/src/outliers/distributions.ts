// Quantiles of the distributions that the outlier tests need.

const horner = (x: number, coefficients: number[]) =>
  coefficients.reduce((sum, coefficient) => sum * x + coefficient);

const CENTRE_OVER = [
  -39.69683028665376, 220.9460984245205, -275.9285104469687, 138.357751867269, -30.66479806614716,
  2.506628277459239,
];
const CENTRE_UNDER = [
  -54.47609879822406, 161.5858368580409, -155.6989798598866, 66.80131188771972, -13.28068155288572,
  1,
];
const TAIL_OVER = [
  -0.007784894002430293, -0.3223964580411365, -2.400758277161838, -2.549732539343734,
  4.374664141464968, 2.938163982698783,
];
const TAIL_UNDER = [
  0.007784695709041462, 0.3224671290700398, 2.445134137142996, 3.754408661907416, 1,
];

/** The standard normal value with this share above it, to about nine digits. Acklam's approximation. */
export function normalUpperQuantile(tail: number): number {
  if (tail > 0.5) return -normalUpperQuantile(1 - tail);
  if (tail < 0.02425) {
    const q = Math.sqrt(-2 * Math.log(tail));
    return -horner(q, TAIL_OVER) / horner(q, TAIL_UNDER);
  }
  const q = 0.5 - tail;
  return (q * horner(q * q, CENTRE_OVER)) / horner(q * q, CENTRE_UNDER);
}

/** ln Γ(a + ½) - ln Γ(a), by its asymptotic series, which loses no digits for a large `a`. */
function logGammaRatio(a: number): number {
  if (a < 30) return logGammaRatio(a + 1) - Math.log1p(0.5 / a);
  return Math.log(a) / 2 - 1 / (8 * a) + 1 / (192 * a ** 3) - 1 / (640 * a ** 5);
}

/** The incomplete beta function's continued fraction, by Lentz's method. */
function betaFraction(a: number, b: number, x: number): number {
  let [value, c, d] = [1, 1, 0];
  for (let step = 1; step < 10_000; step++) {
    const m = step >> 1;
    const term =
      (step % 2 === 1 ? -(a + m) * (a + b + m) : m * (b - m)) * (x / ((a + step - 1) * (a + step)));
    d = 1 / (1 + term * d);
    c = 1 + term / c;
    value *= c * d;
    if (Math.abs(c * d - 1) < 1e-15) break;
  }
  return 1 / value;
}

/** The value of Student's t with this share above it, which must be under a half. */
export function studentUpperQuantile(tail: number, freedom: number): number {
  const half = freedom / 2;
  const logPeak = logGammaRatio(half) - Math.log(Math.PI * freedom) / 2;
  let t = normalUpperQuantile(tail);
  // Newton's method on the logarithms of both t and its tail, which are close to proportional.
  for (let step = 0; step < 100; step++) {
    const ratio = (t * t) / freedom;
    const slope = t * Math.exp(logPeak - (half + 0.5) * Math.log1p(ratio));
    const above =
      t > 1.5
        ? (slope / freedom) * betaFraction(half, 0.5, 1 / (1 + ratio))
        : 0.5 - slope * betaFraction(0.5, half, ratio / (1 + ratio));
    const change = (Math.log(above / tail) * above) / slope;
    t *= Math.exp(change);
    if (Math.abs(change) < 1e-9) break;
  }
  return t;
}

/** The chi-squared value with about this share above it, by Wilson and Hilferty's cube root. */
export function chiSquaredUpperQuantile(tail: number, freedom: number): number {
  const variance = 2 / (9 * freedom);
  return freedom * (1 - variance + normalUpperQuantile(tail) * Math.sqrt(variance)) ** 3;
}
