import type { RunRequest } from '#domain';
import type { Analysis } from './analysis.js';
import { backtest } from './backtest.js';
import { FAULT_ANALYSES } from './faults/index.js';
import { FORECAST_ANALYSES } from './forecast/index.js';
import { OUTLIER_ANALYSES } from './outliers/index.js';
import { score } from './score.js';

export type * from './analysis.js';
export * from './faults/index.js';
export * from './outliers/index.js';

const ANALYSES: { [Kind in RunRequest['kind']]: Analysis<Extract<RunRequest, { kind: Kind }>> } = {
  ...OUTLIER_ANALYSES,
  ...FAULT_ANALYSES,
  ...FORECAST_ANALYSES,
  score,
  backtest,
};

export function analysisFor({ kind }: Pick<RunRequest, 'kind'>): Analysis<RunRequest> {
  return ANALYSES[kind];
}
