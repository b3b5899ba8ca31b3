// Rebuilds a watch's memories from stored readings.
import { type Condition, type RuleRequest, type SeriesRange, sliceReadings } from '#domain';
import { hasArrived } from './arrivals.js';
import type { Diagnosis } from './diagnosis/diagnosis.js';
import { lookAheadOver } from './forecast/warning.js';
import { type Member, newMemory } from './member.js';
import { conditionsOf, hasBreaches, isPlain } from './rule/settings.js';
import { step } from './step.js';
import { type Part, eachTimestamp } from './timestamps.js';

/** Enough for the longest memory, which is the anomaly detector's. */
export const WARM_UP_READINGS = 4200;

/** A forecast needs days of a fast series, and takes in each reading far more cheaply. */
const FORECAST_HISTORY_TIMES = 16;
/** Enough to tell a series' cadence. */
const CADENCE_READINGS = 32;

/** `share` is what a threshold's watch can be spared. A classifier must have its whole window. */
export function historyLength(rule: RuleRequest, share: number, diagnosis?: Diagnosis): number {
  if (diagnosis) return Math.max(diagnosis.history, CADENCE_READINGS);
  if (rule.when.forecast) return FORECAST_HISTORY_TIMES * share;
  const hasWindow = conditionsOf(rule).some(({ rises, falls }) => rises ?? falls);
  return isPlain(rule) && !hasWindow ? CADENCE_READINGS : share;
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
    const { arrivals } = member.state;
    const to = firsts.get(member) ?? (hasArrived(arrivals) ? arrivals.newest + 1 : earliest);
    // A flat line is judged by what came before it.
    const flatRun = member.settingsAt ? Math.min(member.runs?.flatRun ?? 0, WARM_UP_READINGS) : 0;
    return { series: member.series, from: to, to, history: history + flatRun };
  });
}

/** `history` has a part for every member. */
export function relearn(when: Condition, history: Part[], diagnosis?: Diagnosis): void {
  for (const { member, readings } of history) {
    const { state } = member;
    state.memory = newMemory(state.memory, readings.t[0] ?? -Infinity);
    if (state.warning) state.warning.last = undefined;
  }
  diagnosis?.warm(history);
  if (when.forecast) lookAheadOver(history);
  const latest = ({ member, readings }: Part) => ({
    member,
    readings: sliceReadings(readings, Math.max(readings.t.length - CADENCE_READINGS, 0)),
  });
  eachTimestamp(hasBreaches(when) ? history : history.map(latest), step);
  for (const { member } of history) {
    const { health } = member.state.memory;
    health.longestRun = Math.max(health.longestRun, member.runs?.longestRun ?? 0);
    member.runs = undefined;
  }
}
