import type { RunRequest } from '#domain';
import type { Analysis } from './analysis.js';
import { backtest } from './backtest.js';
import { FAULT_ANALYSES } from './faults/index.js';
import { FORECAST_ANALYSES } from './forecast/index.js';
import { rankFor } from './outliers/index.js';
import { score } from './score.js';

export type * from './analysis.js';
export * from './faults/index.js';

const ANALYSES: {
  [Kind in Exclude<RunRequest['kind'], 'rank'>]: Analysis<Extract<RunRequest, { kind: Kind }>>;
} = {
  ...FAULT_ANALYSES,
  ...FORECAST_ANALYSES,
  score,
  backtest,
};

export function analysisFor(request: RunRequest): Analysis<RunRequest> {
  return request.kind === 'rank' ? rankFor(request) : ANALYSES[request.kind];
}
