import { SETTINGS } from './settings.js';

/** A stretch of values that a series has visited. Bands are kept in order and never overlap. */
export interface Band {
  low: number;
  high: number;
  /** The number of the last reading in it. */
  visited: number;
}

const MEMORY_READINGS = SETTINGS.longBlocks * SETTINGS.blockReadings;

export function visit(bands: Band[], value: number, reading: number): void {
  const at = firstReaching(bands, value);
  const band = bands[at];
  if (band && band.low <= value) band.visited = reading;
  else bands.splice(at, 0, { low: value, high: value, visited: reading });

  const stale = bands.findIndex(({ visited }) => reading - visited > MEMORY_READINGS);
  if (stale >= 0) bands.splice(stale, 1);
  if (bands.length > SETTINGS.bands) mergeClosest(bands);
}

/** The nearest visited value if `value` lies between two bands, or else NaN. */
export function nearestEdge(bands: readonly Band[], value: number): number {
  const at = firstReaching(bands, value);
  const above = bands[at];
  if (at === 0 || !above || above.low <= value) return NaN;
  const below = bands[at - 1]?.high ?? NaN;
  return value - below < above.low - value ? below : above.low;
}

function firstReaching(bands: readonly Band[], value: number): number {
  const at = bands.findIndex(({ high }) => high >= value);
  return at < 0 ? bands.length : at;
}

function mergeClosest(bands: Band[]): void {
  const gaps = bands.map(({ high }, i) => (bands[i + 1]?.low ?? Infinity) - high);
  const at = gaps.indexOf(Math.min(...gaps));
  const lower = bands[at];
  const [upper] = bands.splice(at + 1, 1);
  if (!lower || !upper) return;
  lower.high = upper.high;
  lower.visited = Math.max(lower.visited, upper.visited);
}
