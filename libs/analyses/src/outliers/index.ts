import { type RankRequest, rankRowSchema, ranksSources } from '#domain';
import type { Analysis } from '../analysis.js';
import { planSampling, sampleStage } from '../rank/sample.js';
import { scoreStage } from '../rank/score.js';
import { judgeStage } from './judge.js';
import { planSubjects } from './subjects.js';
import { countStage, mergeStage, summariseStage } from './survey.js';

const columns = Object.keys(rankRowSchema.shape);

/** One-time sampling, in the parallel form of Ciolofan et al. (2016). */
const bySampling: Analysis<RankRequest> = {
  columns,
  plan: planSampling,
  stages: [sampleStage, scoreStage],
};

const bySummaries: Analysis<RankRequest> = {
  columns,
  plan: planSubjects,
  stages: [countStage, summariseStage, mergeStage, judgeStage],
};

export const rankFor = (request: RankRequest) =>
  request.method === 'sampling' && !ranksSources(request) ? bySampling : bySummaries;
