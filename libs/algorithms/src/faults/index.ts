export {
  type BayesCounts,
  countColumns,
  countRow,
  createCounts,
  fitBayes,
  mergeCounts,
} from './bayes.js';
export { type Binned, binExamples, readBinnedRow } from './bins.js';
export { describeC45, growC45 } from './c45.js';
export * from './classifier.js';
export { type ColumnPredictions, classifyColumns, takesColumns } from './columns.js';
export { type HeldOutRow, chooseDecision, decide } from './decision.js';
export { type Examples, readRow, rowsWhere } from './examples.js';
export {
  type FeatureSet,
  type Features,
  createFeatures,
  describe as describeFeatures,
  featureLevels,
  featureReach,
  mediumWindow,
  observe as observeFeatures,
  observeColumns,
  windowsOf,
} from './features.js';
export type { Forest } from './forest.js';
export { growTree } from './grower.js';
export { type Learned, sharesFor } from './learned.js';
export { LEAST_NORMAL_ROWS, type NormalCheck, fitNormalCheck } from './novelty.js';
export { featureChances } from './relevance.js';
export { bounded } from './trail.js';
export { type UntrainedModel, statesInBlocks } from './untrained.js';
