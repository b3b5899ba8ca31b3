import type { RankMethod, RankRequest } from '#domain';
import { knn, knorrNg } from './distance-methods.js';
import type { Method } from './method.js';
import { esd, grubbs, threeSigma, tietjenMooreTest } from './normal-methods.js';
import { mahalanobisMethod, sourceSampling } from './source-methods.js';

/** Sampling single series needs no pass over them, and has stages of its own. */
const METHODS: Record<RankMethod, (request: RankRequest) => Method> = {
  sampling: sourceSampling,
  knn,
  'knorr-ng': knorrNg,
  'three-sigma': threeSigma,
  grubbs,
  'tietjen-moore': tietjenMooreTest,
  esd,
  mahalanobis: mahalanobisMethod,
};

export const methodOf = (request: RankRequest) => METHODS[request.method](request);
