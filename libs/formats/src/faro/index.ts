export { type FaroReport, STANDARD_BROWSER_METRICS, parseFaro } from './measurements.js';
