// From the trees' shares and the distance to normal, to a class. Class 0 is normal.
import { argMax, sum } from './examples.js';

export interface Decision {
  /** A row is a fault when its score is above this. */
  cutoff: number;
  /** What each unit of distance to normal adds to the trees' share for the faults. */
  distanceWeight: number;
}

const CUTOFFS = Array.from({ length: 29 }, (_, i) => 0.1 + 0.025 * i);
/** Held-out faults can be plainer than the next will be, so a majority of the vote always suffices. */
const HIGHEST_CUTOFF = 0.5;
const WEIGHTS = [0, 0.05, 0.1];
const FARTHEST = 6;
/** Settings within this share of the best F1 count as just as good. */
const TOLERANCE = 0.95;

function faultScore(normalShare: number, distance: number, weight: number): number {
  return 1 - normalShare + weight * Math.min(Math.max(distance, 0), FARTHEST);
}

export function decide(decision: Decision | undefined, shares: ArrayLike<number>, distance = 0) {
  if (!decision) return argMax(shares);
  const score = faultScore(shares[0], distance, decision.distanceWeight);
  return score > decision.cutoff ? argMax(shares, 1) : 0;
}

export interface HeldOutRow {
  isFault: boolean;
  /** How many rows it stands for. */
  weight: number;
  normalShare: number;
  distance: number;
}

function f1ByCutoff(rows: HeldOutRow[], distanceWeight: number): number[] {
  const [hits, alarms] = [CUTOFFS.map(() => 0), CUTOFFS.map(() => 0)];
  let faults = 0;
  for (const { isFault, weight, normalShare, distance } of rows) {
    const score = faultScore(normalShare, distance, distanceWeight);
    if (isFault) faults += weight;
    for (let i = 0; score > CUTOFFS[i]; i++) {
      alarms[i] += weight;
      if (isFault) hits[i] += weight;
    }
  }
  return hits.map((hit, i) => hit && (2 * hit) / (faults + alarms[i]));
}

/** The middle of the settings whose F1 is near the best, as the very best one is mostly luck. */
export function chooseDecision(rows: HeldOutRow[]): Decision {
  const scores = WEIGHTS.map((weight) => f1ByCutoff(rows, weight));
  const bests = scores.map((f1s) => Math.max(...f1s));
  const best = Math.max(...bests);
  const faults = sum(rows.map(({ isFault, weight }) => (isFault ? weight : 0)));
  const byAlwaysAlarming = (2 * faults) / (faults + sum(rows.map(({ weight }) => weight)) || 1);
  // Votes that tell nothing would have their best F1 with every row a fault.
  if (best <= byAlwaysAlarming + 0.01) return { cutoff: HIGHEST_CUTOFF, distanceWeight: 0 };
  const chosen = bests.findIndex((f1) => f1 >= best - 0.01);
  let [total, weighted] = [0, 0];
  scores[chosen].forEach((f1, i) => {
    const merit = Math.max(f1 - TOLERANCE * bests[chosen], 0);
    total += merit;
    weighted += merit * CUTOFFS[i];
  });
  const cutoff = Math.round((1000 * weighted) / total) / 1000;
  return { cutoff: Math.min(cutoff, HIGHEST_CUTOFF), distanceWeight: WEIGHTS[chosen] };
}
