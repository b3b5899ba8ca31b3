export * from './components.js';
export * from './forecaster.js';
export { type History, cadenceOf } from './history.js';
export { type Factor, addRow, createFactor, mergeFactor } from './least-squares.js';
export * from './regression.js';
export * from './smoothing.js';
