// Turns a series' merged factor into its rows and its line of the summary.
import { type Factor, type Term, regress } from '#algorithms';
import {
  type RegressFit,
  type RegressRequest,
  type RegressRow,
  type SeriesRange,
  formatSeries,
} from '#domain';
import { type Outcome, tooFew } from './outcomes.js';

export interface Problem {
  target: SeriesRange;
  predictors: SeriesRange[];
  /** The time of the target's first reading. */
  origin: number;
}

export const usesTime = ({ time, predictors }: RegressRequest) => time || !predictors;

function obstacle({ predictors }: RegressRequest, problem: Problem, { scales, rows }: Factor) {
  const [count, needed] = [scales[0], scales.length - 1];
  if (predictors && problem.predictors.length === 0)
    return 'has no sibling that the predictors select. To use other sources, give them tags';
  if (count < needed)
    return (
      tooFew(count, needed) +
      (predictors ? ' at times that every predictor shares (see "within")' : '')
    );
  if (!scales.every(Number.isFinite) || !rows.every(Number.isFinite))
    return 'or a predictor has values too large to square';
  return undefined;
}

function cellsOf(term: Term, names: string[]) {
  if ('coefficient' in term) return { ...term, note: null };
  const others = term.collinearWith.map((i) => names[i]).join(', ');
  return {
    coefficient: null,
    standardError: null,
    note: others ? `collinear with ${others}` : 'constant',
  };
}

export function describeFit(
  request: RegressRequest,
  problem: Problem,
  factor: Factor,
): { outcome: Outcome<RegressFit>; rows: RegressRow[] } {
  const { metric, tags } = problem.target.series;
  const reason = obstacle(request, problem, factor);
  if (reason) return { outcome: { metric, tags, reason }, rows: [] };

  const names = [
    ...(usesTime(request) ? ['time'] : []),
    ...problem.predictors.map(({ series }) => formatSeries(series)),
  ];
  const { intercept, terms, ...quality } = regress(factor);
  const rows = [intercept, ...terms].map((term, i) => ({
    metric,
    tags,
    term: names[i - 1] ?? 'intercept',
    ...cellsOf(term, names),
  }));
  const slope = terms.length === 1 ? rows[1].coefficient : null;
  const fit = {
    readings: factor.scales[0],
    origin: problem.origin,
    ...quality,
    r:
      slope === null || quality.rSquared === null
        ? null
        : Math.sign(slope) * Math.sqrt(quality.rSquared),
    collinear: rows.filter(({ note }) => note).map(({ term }) => term),
  };
  return { outcome: { metric, tags, fit, rows: rows.length }, rows };
}
