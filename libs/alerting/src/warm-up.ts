// Rebuilds a watch's memories from stored readings.
import { type Condition, type SeriesRange, sliceReadings } from '#domain';
import type { Diagnosis } from './diagnosis/diagnosis.js';
import { lookAheadOver } from './forecast/warning.js';
import { type Member, newMemory } from './member.js';
import { hasBreaches } from './rule/settings.js';
import { step } from './step.js';
import { type Part, eachTimestamp } from './timestamps.js';

/** Enough for the longest memory, which is the anomaly detector's. */
export const WARM_UP_READINGS = 4200;

/** A forecast needs days of a fast series, and takes in each reading far more cheaply. */
const FORECAST_HISTORY_TIMES = 16;
/** Enough to tell a series' cadence. */
const CADENCE_READINGS = 32;

/** `share` is what a threshold's watch can be spared. A classifier must have its whole window. */
export function historyLength(
  { forecast }: Condition,
  share: number,
  diagnosis?: Diagnosis,
): number {
  if (diagnosis) return Math.max(diagnosis.history, CADENCE_READINGS);
  return forecast ? FORECAST_HISTORY_TIMES * share : share;
}

export function historyRanges(
  members: Member[],
  parts: Part[],
  fallbackMs: number,
  history: number,
): SeriesRange[] {
  const firsts = new Map(parts.map(({ member, readings: { t } }) => [member, t[0]]));
  const earliest =
    parts.length > 0 ? [...firsts.values()].reduce((a, b) => Math.min(a, b)) : fallbackMs;
  return members.map((member) => {
    const { at, newest } = member.state.arrivals;
    const to = firsts.get(member) ?? (at === undefined ? earliest : newest + 1);
    return { series: member.series, from: to, to, history };
  });
}

/** `history` has a part for every member. */
export function relearn(when: Condition, history: Part[], diagnosis?: Diagnosis): void {
  for (const { state } of history.map(({ member }) => member)) {
    state.memory = newMemory();
    if (state.warning) state.warning.last = undefined;
  }
  diagnosis?.warm(history);
  if (when.forecast) lookAheadOver(history);
  const latest = ({ member, readings }: Part) => ({
    member,
    readings: sliceReadings(readings, Math.max(readings.t.length - CADENCE_READINGS, 0)),
  });
  eachTimestamp(hasBreaches(when) ? history : history.map(latest), step);
}
