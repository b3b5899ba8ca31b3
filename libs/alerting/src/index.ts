export type { Change } from './changes.js';
export { faultClasses } from './diagnosis/classifier.js';
export { upstreamRange } from './evidence/upstream.js';
export type { Member } from './member.js';
export { PRESETS } from './presets/index.js';
export { Knowledge } from './rule/knowledge.js';
export type { Part } from './timestamps.js';
export { WARM_UP_READINGS, WATCH_STATE_VERSION, Watch, type WatchState } from './watch.js';
