// The three learners behind one face.
import { type Bayes, bayesCredits, bayesShares } from './bayes.js';
import { type C45Node, c45Credits, c45Shares } from './c45.js';
import { type Forest, forestCredits, forestShares } from './forest.js';

export type Learned =
  | { method: 'ensemble'; forest: Forest }
  | { method: 'naive-bayes'; bayes: Bayes }
  | { method: 'c45'; tree: C45Node };

/** How likely each class is. */
export function sharesFor(learned: Learned, row: Float64Array): number[] {
  if (learned.method === 'ensemble') return forestShares(learned.forest, row);
  return learned.method === 'c45' ? c45Shares(learned.tree, row) : bayesShares(learned.bayes, row);
}

/** How strongly each feature speaks for `label`, rather than `rival`. */
export function creditsFor(learned: Learned, row: Float64Array, label: number, rival: number) {
  if (learned.method === 'ensemble') return forestCredits(learned.forest, row, label);
  if (learned.method === 'c45') return c45Credits(learned.tree, row, label);
  return bayesCredits(learned.bayes, row, label, rival);
}

const MOST_NAMED = 3;

/** The few names with the most credit, strongest first. */
export function strongest(names: string[], credits: ArrayLike<number>): string[] {
  const ranked = [...names.keys()].sort((a, b) => credits[b] - credits[a]).slice(0, MOST_NAMED);
  return ranked
    .filter((i) => credits[i] > Math.max(credits[ranked[0]] / 4, 0))
    .map((i) => names[i]);
}
