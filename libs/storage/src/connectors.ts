export * from './connectors/browsers.js';
export * from './connectors/publishing.js';
export * from './connectors/running.js';
export * from './connectors/settings.js';
