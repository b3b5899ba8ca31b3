export { Demo, type DemoClient } from './demo.js';
export { CADENCE_MS, HISTORY_STEPS, LIMIT_NTU, LIVE_STEPS, STATIONS } from './river.js';
