export { ANOMALY_THRESHOLD, createDetector, explainLast, scoreNext } from './detector.js';
export type { AnomalyReason, DetectorState } from './detector.js';
export type { Feature } from './features.js';
