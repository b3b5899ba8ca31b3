// Outlier tests for roughly normal data, as in the NIST/SEMATECH e-Handbook, section 1.3.5.17.
// Each needs tails of at least as many readings as it may reject, and readings that are not all equal.
import { studentUpperQuantile } from './distributions.js';
import { deviationOf } from './moments.js';
import { type Extreme, type Tails, momentsOfTails } from './tails.js';

export type Side = 'both' | 'upper' | 'lower';

export interface TestResult {
  statistic: number;
  critical: number;
  outliers: Extreme[];
}

export function grubbsCritical(count: number, alpha: number, side: Side): number {
  const t = studentUpperQuantile(alpha / count / (side === 'both' ? 2 : 1), count - 2);
  return (count - 1) / Math.sqrt(count * (1 + (count - 2) / (t * t)));
}

/** Removes from rising `ends` the one farthest from `mean`, or else the earlier. */
function takeExtreme(ends: Extreme[], mean: number, side: Side): Extreme {
  const [low, high] = [ends[0], ends[ends.length - 1]];
  const lead = high.x - mean - (mean - low.x) || low.t - high.t;
  return (side === 'both' ? lead > 0 : side === 'upper') ? ends.pop()! : ends.shift()!;
}

/**
 * Rosner's generalized ESD test for up to `most` outliers. Grubbs's test is its first step alone.
 * The result's statistic is that of the last step that passed, or else of the first.
 */
export function generalizedEsd(
  tails: Tails,
  most: number,
  side: Side,
  criticalAt: (count: number) => number,
): TestResult & { steps: (Extreme & Omit<TestResult, 'outliers'>)[] } {
  const ends = [...tails.ends];
  const steps = [];
  while (steps.length < most) {
    const rest = momentsOfTails({ ends, middle: tails.middle });
    if (rest.count < 3 || rest.squares === 0) break;
    const extreme = takeExtreme(ends, rest.mean, side);
    const statistic = Math.abs(extreme.x - rest.mean) / deviationOf(rest);
    steps.push({ ...extreme, statistic, critical: criticalAt(rest.count) });
  }
  // One outlier can mask another, so a failed step does not end the search.
  const last = steps.findLastIndex(({ statistic, critical }) => statistic > critical);
  const { statistic, critical } = steps[Math.max(last, 0)];
  return { statistic, critical, outliers: steps.slice(0, last + 1), steps };
}

/** Tests for exactly `k` outliers. They are rejected when the statistic is below the critical value. */
export function tietjenMoore(tails: Tails, k: number, side: Side, critical: number): TestResult {
  const all = momentsOfTails(tails);
  const ends = [...tails.ends];
  const suspects = Array.from({ length: k }, () => takeExtreme(ends, all.mean, side));
  const statistic = momentsOfTails({ ends, middle: tails.middle }).squares / all.squares;
  return { statistic, critical, outliers: statistic < critical ? suspects : [] };
}
