// Silence is judged by arrivals. Series of one source that fall silent together share one alert.
import {
  DAY,
  type Episode,
  HOUR,
  type RuleRequest,
  SECOND,
  type TimeRange,
  durationMs,
  formatDuration,
} from '#domain';
import { type Arrivals, hasArrived, uploadPeriod } from './arrivals.js';
import { type Changes, newEpisode } from './changes.js';
import { CATCH_UP_MS } from './holds.js';
import { type Member, profileOf } from './member.js';
import { back } from './profile.js';
import { conditionsOf } from './rule/settings.js';

const MISSED_UPLOADS = 3;
/** Unless a rule sets its own allowance. */
const SHORTEST_SILENCE_MS = 30 * SECOND;
/** Assumed for a series whose uploads we have yet to see. */
const UNKNOWN_PERIOD_MS = HOUR;
const NAMED_SERIES = 8;

export interface Silence {
  episode: Episode;
  /** The first is the series that the alert is filed under. */
  seriesIds: number[];
}

function periodOf(arrivals: Arrivals, cadence: number): number {
  const seen = Math.max(cadence, uploadPeriod(arrivals));
  return hasArrived(arrivals) && seen > 0 ? seen : Math.max(seen, UNKNOWN_PERIOD_MS);
}

/** How long a series may be quiet. `silentMs` is what its rule sets, if anything. */
export function allowanceOf(
  silentMs: number | undefined,
  arrivals: Arrivals,
  cadence: number,
): number {
  return silentMs ?? Math.max(MISSED_UPLOADS * periodOf(arrivals, cadence), SHORTEST_SILENCE_MS);
}

/** The least that the rule allows any series. */
export function shortestSilence(rule: RuleRequest): number {
  return Math.min(
    ...conditionsOf(rule).map(({ silent }) =>
      typeof silent === 'string' ? durationMs(silent) : SHORTEST_SILENCE_MS,
    ),
  );
}

const period = (member: Member) => periodOf(member.state.arrivals, profileOf(member).cadence);

function allowance(member: Member): number {
  const { silentMs } = member.settingsAt!(member.state.quietSince!);
  return allowanceOf(silentMs, member.state.arrivals, profileOf(member).cadence);
}

/**
 * When a quiet series has used up its allowance. Our own outages pause the count. One that began
 * within `dueMs` may have cost the series its next reading, and starts the count again.
 */
export function overdueAt(
  quietSince: number,
  allowanceMs: number,
  outages: TimeRange[],
  dueMs = 0,
): number {
  let deadline = quietSince + allowanceMs;
  const first = outages.findLastIndex(({ to }) => to <= quietSince) + 1;
  for (let i = first; i < outages.length && outages[i].from < deadline; i++) {
    const { from, to } = outages[i];
    deadline = from < quietSince + dueMs ? to + allowanceMs : deadline + to - from;
  }
  return deadline;
}

/** On our clock. We have been taking writes since `upSinceMs`. */
export function silenceDeadline(member: Member, upSinceMs: number, outages: TimeRange[]): number {
  const { quietSince } = member.state;
  if (quietSince === undefined) return Infinity;
  const allowed = allowance(member);
  return Math.max(
    overdueAt(quietSince, allowed, outages, Math.min(1.5 * period(member), allowed)),
    upSinceMs + Math.min(allowed, CATCH_UP_MS),
  );
}

/** Starts counting at `sinceMs`, unless the series had long stopped reporting by then. */
export function expectReadings(member: Member, sinceMs: number): void {
  const { times, cadence } = profileOf(member);
  const isRecent = sinceMs - back(times) <= Math.max(DAY, MISSED_UPLOADS * cadence);
  if (isRecent || member.state.arrivals.at === sinceMs) member.state.quietSince ??= sinceMs;
}

export function openSilence(
  first: Member,
  members: Member[],
  nowMs: number,
  changes: Changes,
): Silence {
  const quietSince = first.state.quietSince!;
  const allowed = allowance(first);
  // A slower series may merely be between readings. It is not named, and leaves when it reports.
  const others = members.filter(
    (member) =>
      member !== first && (member.state.quietSince ?? Infinity) <= quietSince + allowed / 2,
  );
  const isOverdue = (member: Member) =>
    nowMs - member.state.quietSince! >= Math.min(period(member), allowance(member) / 2);
  const overdue = [first, ...others.filter(isOverdue)];
  const silent = [first, ...others];
  for (const { state } of silent) state.quietSince = undefined;

  const lastHeard = hasArrived(first.state.arrivals)
    ? first.state.arrivals.at
    : Math.min(back(profileOf(first).times) || quietSince, quietSince);
  const names =
    overdue
      .slice(0, NAMED_SERIES)
      .map(({ series }) => series.metric)
      .join(', ') + (overdue.length > NAMED_SERIES ? ', …' : '');
  const who =
    overdue.length === members.length && overdue.length > 1 ? `the whole source (${names})` : names;
  const usual =
    profileOf(first).cadence > 0 && hasArrived(first.state.arrivals)
      ? `, where ${formatDuration(period(first))} is usual`
      : '';
  const episode = newEpisode({
    condition: 'silent',
    severity: first.settingsAt!(nowMs).severity,
    others: others.map(({ series: { metric, tags } }) => ({ metric, tags })),
    startedAt: quietSince,
    value: back(profileOf(first).values) || 0,
  });
  changes.update(first.series, episode, {
    state: 'firing',
    verdict: 'event',
    verified: true,
    reasons: [`nothing has arrived from ${who} for ${formatDuration(nowMs - lastHeard)}${usual}`],
  });
  return { episode, seriesIds: silent.map(({ series }) => series.id) };
}

/**
 * Takes a series out of its silence, which ends with the series that it is filed under. Any other
 * that stays quiet is then counted afresh, and so gets an alert of its own.
 */
export function endSilence(
  silences: Silence[],
  { series }: Member,
  members: Map<number, Member>,
  nowMs: number,
  changes: Changes,
  reason?: string,
): void {
  const at = silences.findIndex(({ seriesIds }) => seriesIds.includes(series.id));
  if (at < 0) return;
  const { episode, seriesIds } = silences[at];
  if (seriesIds[0] !== series.id) {
    seriesIds.splice(seriesIds.indexOf(series.id), 1);
    return;
  }
  silences.splice(at, 1);
  for (const id of seriesIds) {
    const member = members.get(id);
    if (member) member.state.quietSince = nowMs;
  }
  const reasons = reason ? [...episode.reasons, reason] : episode.reasons;
  changes.update(series, episode, { state: 'resolved', endedAt: nowMs, reasons });
}
