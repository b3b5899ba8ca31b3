// The paper's two methods, applied to rows as they come.
import {
  type KalmanLevel,
  type KalmanNoise,
  STATES,
  entropyOfEvents,
  kalmanNext,
  ratioBin,
  stateOfBand,
  stateOfBin,
} from './paper.js';
import { type Trail, createTrail, extendTrail, isPresent, meanOf, trailReach } from './trail.js';

export interface UntrainedModel {
  method: 'ratio-bins' | 'bands';
  metrics: string[];
  /** Readings that a value is compared with, itself included, and rows that entropy is taken over. */
  window: number;
  kalman?: KalmanNoise;
}

export interface UntrainedState {
  trails: Trail[];
  levels: (KalmanLevel | undefined)[];
  /** The latest rows' m-events. */
  events: string[];
}

export interface HostState {
  label: (typeof STATES)[number];
  /** Those in the worst state, unless that is normal. */
  metrics: string[];
  /** Each metric's bin, or `-` while it is missing. Only with ratio bins. */
  event?: string;
  entropy?: number;
}

const MOST_NAMED = 10;
/** A longer m-event is too much to repeat on every row. */
const LONGEST_EVENT = 64;

export function createUntrained({ metrics, window }: UntrainedModel): UntrainedState {
  return { trails: metrics.map(() => createTrail([window])), levels: [], events: [] };
}

export function untrainedReach({ window, kalman }: UntrainedModel): number {
  // The filter forgets its start at about the square root of q / r a reading.
  const settling = kalman ? Math.min(Math.ceil(20 * Math.sqrt(kalman.r / kalman.q)), 2000) : 0;
  return trailReach([2 * window]) + settling;
}

/** `grades` are each metric's bin or, for the bands, its value. NaN when it is missing. */
function stateOf({ method, metrics }: UntrainedModel, grades: number[]): HostState {
  const states = grades.map((grade) =>
    Number.isNaN(grade) ? 0 : method === 'bands' ? stateOfBand(grade) : stateOfBin(grade),
  );
  const worst = states.reduce((a, b) => Math.max(a, b), 0);
  const named = [...metrics.keys()]
    .filter((m) => worst > 0 && states[m] === worst)
    .sort((a, b) => grades[b] - grades[a]);
  const state = {
    label: STATES[worst],
    metrics: named.slice(0, MOST_NAMED).map((m) => metrics[m]),
  };
  if (method === 'bands') return state;
  return { ...state, event: grades.map((bin) => (Number.isNaN(bin) ? '-' : bin)).join(' ') };
}

function smooth({ kalman }: UntrainedModel, { levels }: UntrainedState, m: number, value: number) {
  if (!kalman || Number.isNaN(value)) return value;
  return (levels[m] = kalmanNext(kalman, levels[m], value)).level;
}

/** With a trailing window. */
export function untrainedNext(
  model: UntrainedModel,
  state: UntrainedState,
  t: number,
  values: ArrayLike<number>,
): HostState {
  const grades = state.trails.map((trail, m) => {
    if (!Number.isNaN(values[m])) extendTrail(trail, t, smooth(model, state, m, values[m]));
    if (!isPresent(trail, t)) return NaN;
    return model.method === 'bands' ? trail.latest : ratioBin(trail.latest, meanOf(trail, 0));
  });
  const next = stateOf(model, grades);
  if (next.event === undefined) return next;
  if (state.events.push(next.event) > model.window) state.events.shift();
  const event = grades.length <= LONGEST_EVENT ? next.event : undefined;
  return { ...next, event, entropy: entropyOfEvents(state.events) };
}

/** As the paper does it, in consecutive blocks. That looks ahead, so it is only for whole tables. */
export function* statesInBlocks(model: UntrainedModel, rows: number[][]): Generator<HostState> {
  const filters = createUntrained(model);
  for (let start = 0; start < rows.length; start += model.window) {
    const block = rows
      .slice(start, start + model.window)
      .map((row) => row.map((value, m) => smooth(model, filters, m, value)));
    if (model.method === 'bands') {
      yield* block.map((row) => stateOf(model, row));
      continue;
    }
    const means = model.metrics.map((_, m) => {
      const known = block.map((row) => row[m]).filter((value) => !Number.isNaN(value));
      return known.reduce((mean, value) => mean + value / known.length, 0);
    });
    const binsOf = (row: number[]) =>
      row.map((value, m) => (Number.isNaN(value) ? NaN : ratioBin(value, means[m])));
    const states = block.map((row) => stateOf(model, binsOf(row)));
    const entropy = entropyOfEvents(states.map(({ event }) => event!));
    yield* states.map((state) => ({ ...state, entropy }));
  }
}
