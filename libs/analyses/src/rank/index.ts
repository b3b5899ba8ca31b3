import { type RankRequest, rankRowSchema } from '#domain';
import type { Analysis } from '../analysis.js';
import { planSampling, sampleStage } from './sample.js';
import { scoreStage } from './score.js';

/** Outlier ranking by one-time sampling, in the parallel form of Ciolofan et al. (2016). */
export const rank: Analysis<RankRequest> = {
  columns: Object.keys(rankRowSchema.shape),
  plan: planSampling,
  stages: [sampleStage, scoreStage],
};
