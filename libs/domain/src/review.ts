// Labels, flags and corrections: ranges that are stored beside the readings, which never change.
export * from './review/cleaning.js';
export * from './review/labels.js';
export * from './review/reviews.js';
export * from './review/spans.js';
