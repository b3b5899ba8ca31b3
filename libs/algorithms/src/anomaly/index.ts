export { ANOMALY_THRESHOLD, createDetector, explainLast, scoreNext } from './detector.js';
export type { DetectorState } from './detector.js';
export type { Feature } from './features.js';
export type { AnomalyReason } from './reason.js';
