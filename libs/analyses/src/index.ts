import type { RunRequest } from '#domain';
import type { Analysis } from './analysis.js';
import { backtest } from './backtest.js';
import { rank } from './rank/index.js';
import { score } from './score.js';

export type { Analysis, Catalog, Result, StepContext } from './analysis.js';

const ANALYSES: { [Kind in RunRequest['kind']]: Analysis<Extract<RunRequest, { kind: Kind }>> } = {
  rank,
  score,
  backtest,
};

export function analysisFor({ kind }: Pick<RunRequest, 'kind'>): Analysis<RunRequest> {
  return ANALYSES[kind];
}
