import type { RunRequest } from '#domain';
import type { Analysis } from './analysis.js';
import { rank } from './rank/index.js';

export type { Analysis, Result, StepContext } from './analysis.js';

const ANALYSES: { [Kind in RunRequest['kind']]: Analysis<Extract<RunRequest, { kind: Kind }>> } = {
  rank,
};

export function analysisFor({ kind }: Pick<RunRequest, 'kind'>): Analysis<RunRequest> {
  return ANALYSES[kind];
}
