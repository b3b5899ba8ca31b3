// Silence is judged by arrivals. Series of one source that fall silent together share one alert.
import { DAY, type Episode, HOUR, SECOND, formatDuration } from '#domain';
import { uploadPeriod } from './arrivals.js';
import { type Changes, newEpisode } from './changes.js';
import { type Member, profileOf } from './member.js';
import { back } from './profile.js';

const MISSED_UPLOADS = 3;
const SHORTEST_MS = 30 * SECOND;
/** Assumed for a series whose uploads we have yet to see. */
const UNKNOWN_PERIOD_MS = HOUR;
const NAMED_SERIES = 8;

export interface Silence {
  episode: Episode;
  /** The first is the series that the alert is filed under. */
  seriesIds: number[];
}

function periodOf(member: Member): number {
  const { arrivals } = member.state;
  const period = Math.max(profileOf(member).cadence, uploadPeriod(arrivals));
  return arrivals.at === undefined || period === 0 ? Math.max(period, UNKNOWN_PERIOD_MS) : period;
}

/** On our clock. Time during which we could not take writes, before `upSinceMs`, does not count. */
export function silenceDeadline(member: Member, upSinceMs: number): number {
  const { quietSince } = member.state;
  if (quietSince === undefined) return Infinity;
  const allowed =
    member.settingsAt!(quietSince).silentMs ??
    Math.max(MISSED_UPLOADS * periodOf(member), SHORTEST_MS);
  return Math.max(quietSince, upSinceMs) + allowed;
}

/** Starts counting for a series that was reporting until lately, but has not since the rule was made. */
export function expectReadings(member: Member, nowMs: number): void {
  const { times, cadence } = profileOf(member);
  if (nowMs - back(times) <= Math.max(DAY, MISSED_UPLOADS * cadence))
    member.state.quietSince ??= nowMs;
}

export function openSilence(
  first: Member,
  members: Member[],
  nowMs: number,
  changes: Changes,
): Silence {
  const quietSince = first.state.quietSince!;
  const together = members.filter(
    ({ state }) =>
      state.quietSince !== undefined && state.quietSince <= quietSince + periodOf(first),
  );
  // A slower series that is merely between readings is let off again once any of them reports.
  const silent = [first, ...together.filter((member) => member !== first)];
  for (const { state } of silent) state.quietSince = undefined;

  const lastHeard = first.state.arrivals.at ?? back(profileOf(first).times);
  const names =
    silent
      .slice(0, NAMED_SERIES)
      .map(({ series }) => series.metric)
      .join(', ') + (silent.length > NAMED_SERIES ? ', …' : '');
  const who =
    silent.length === members.length && silent.length > 1 ? `the whole source (${names})` : names;
  const usual =
    profileOf(first).cadence > 0 && first.state.arrivals.at !== undefined
      ? `, where ${formatDuration(periodOf(first))} is usual`
      : '';
  const episode = newEpisode({
    condition: 'silent',
    severity: first.settingsAt!(nowMs).severity,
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
