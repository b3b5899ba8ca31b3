// The forecast rule: warns once that a series is heading for a limit, and ends when it no longer is.
import { type Episode, formatDuration } from '#domain';
import { type Changes, newEpisode } from '../changes.js';
import { nonMeasurement } from '../evidence/health.js';
import { maxHold } from '../holds.js';
import { type Member, profileOf } from '../member.js';
import { back } from '../profile.js';
import type { Settings } from '../rule/settings.js';
import { fixedLimit } from '../rule/threshold.js';
import type { Part } from '../timestamps.js';
import { reading } from '../words.js';
import {
  type Danger,
  crossingTime,
  hasHistory,
  isInReach,
  recentJumps,
  wobble,
} from './crossing.js';
import { type Outline, bucketFor, extend, newOutline } from './outline.js';
import { describeWhen } from './when.js';

/** Forecasts look this many horizons ahead. A warning stands while the crossing is anywhere in them. */
const LOOK_AHEAD = 1.5;
/** This many points in a row must agree, to warn and to end a warning. */
const POINTS_TO_WARN = 2;
const POINTS_TO_END = 3;
/** An ending must also last this share of the horizon, or all of it after a relapse. */
const CALM_SHARE = 1 / 4;
/** A forecast stands for this share of the horizon, unless the series moves this share of the way to the limit. */
const STANDS = { time: 1 / 4, move: 1 / 4 };
/** Of readings that arrive together, only the last few points are worth a forecast. */
const FRESH_POINTS = 6;

export interface Warning {
  /** The latest, which may have ended. */
  episode?: Episode;
  /** The last forecast, with the level that it was made from. */
  last?: { at: number; x: number; crossesAt?: number };
  /** Points in a row that have been at odds with the episode's state, and since when. */
  against: number;
  since: number;
  /** It came soon after the last one ended. */
  isRelapse: boolean;
}

export const newWarning = (): Warning => ({ against: 0, since: 0, isRelapse: false });

interface Scene extends Danger {
  member: Member;
  settings: Settings;
  outline: Outline;
  warning: Warning;
  /** The time of the reading being judged, and of the last that arrived with it. */
  t: number;
  latest: number;
  isStale: boolean;
}

function expectedCrossing(scene: Scene, x: number): number | undefined {
  const { outline, warning, withinMs, sign, t } = scene;
  const aheadMs = LOOK_AHEAD * withinMs;
  const isFiring = warning.episode?.state === 'firing';
  // A series that hovers near the limit is not out of danger.
  const limit = scene.limit - (isFiring ? wobble(outline) : 0);
  if (x >= limit) return back(outline.t);
  const danger = { sign, limit, withinMs };
  if (!hasHistory(outline, scene) || !isInReach(outline, danger, aheadMs))
    return (warning.last = undefined);
  const { last } = warning;
  if (scene.isStale) return !last && isFiring ? t : last?.crossesAt;
  // Only a forecast that changes nothing may be used again.
  const stands =
    last &&
    isFiring === (last.crossesAt !== undefined) &&
    t >= last.at &&
    t - last.at < STANDS.time * withinMs &&
    Math.abs(x - last.x) < STANDS.move * (limit - last.x);
  if (!stands) warning.last = { at: t, x, crossesAt: crossingTime(outline, danger, aheadMs) };
  return warning.last!.crossesAt;
}

function describeLimit({ member, settings: { when }, sign, limit }: Scene): string {
  return (
    when.forecast!.called ??
    `${sign > 0 ? 'above' : 'below'} ${reading(sign * limit, member.sensor)}`
  );
}

/** Without `crossesAt`, the series is already past the limit. */
function warn(scene: Scene, crossesAt: number | undefined, changes: Changes): void {
  const { member, settings, warning, outline, t, latest, withinMs } = scene;
  const isPast = crossesAt === undefined;
  const when = isPast ? 'now' : describeWhen(crossesAt, latest, settings.when.forecast!.timezone);
  const condition = `${describeLimit(scene)} ${when}`;
  const level = `is at ${reading(back(outline.v), member.sensor)}`;
  const why = isPast
    ? `${level}, and the forecast did not see that coming`
    : `${level}, and the forecast from the last ${formatDuration(t - outline.t[0])} reaches ${reading(scene.sign * scene.limit, member.sensor)} at ${new Date(crossesAt).toISOString().slice(0, 16)}Z`;
  warning.isRelapse = t - (warning.episode?.endedAt ?? -Infinity) < withinMs;
  warning.episode = newEpisode({
    condition,
    severity: settings.severity,
    startedAt: t,
    value: back(outline.v),
    ...(!isPast && { crossesAt }),
  });
  changes.update(member.series, warning.episode, {
    state: 'firing',
    verdict: 'event',
    verified: recentJumps(outline).length === 0,
    reasons: [`${member.series.metric} ${condition}`, why],
  });
}

function end(scene: Scene, episode: Episode, changes: Changes): void {
  const { member, settings, outline, sign, limit, withinMs, t } = scene;
  const past =
    sign * episode.value >= limit ? `reached ${reading(episode.value, member.sensor)}, but ` : '';
  const words = describeLimit(scene);
  changes.update(member.series, episode, {
    state: 'resolved',
    endedAt: t,
    condition: settings.when.forecast!.called ? `on course to be ${words}` : `heading ${words}`,
    reasons: [
      ...episode.reasons,
      `ended: ${past}is at ${reading(back(outline.v), member.sensor)}, and not due to be ${words} within ${formatDuration(withinMs)}`,
    ],
  });
}

/** Whether the forecasts have been at odds with the warning's state for long enough to change it. */
function hasLasted(
  { member, settings, outline, warning, withinMs }: Scene,
  isFiring: boolean,
  lastedMs: number,
): boolean {
  // What a jump brought about may be a glitch, so it must last as long as a doubted breach.
  if (recentJumps(outline).length > 0 && lastedMs < maxHold(member, settings)) return false;
  if (!isFiring) return warning.against >= POINTS_TO_WARN;
  return (
    warning.against >= POINTS_TO_END && lastedMs >= (warning.isRelapse ? 1 : CALM_SHARE) * withinMs
  );
}

/** Judges the point that the reading at `t` completed. */
function judge(
  member: Member,
  settings: Settings,
  t: number,
  latest: number,
  changes: Changes,
): void {
  const [sign] = settings.signs;
  const withinMs = settings.withinMs!;
  const outline = member.state.memory.outline!;
  const warning = (member.state.warning ??= newWarning());
  const limit = fixedLimit(settings, sign)!;
  const isStale =
    latest - t > FRESH_POINTS * Math.max(bucketFor(withinMs), profileOf(member).cadence);
  const scene = { member, settings, outline, warning, sign, limit, withinMs, t, latest, isStale };
  const x = sign * back(outline.v);
  const isPast = x >= limit;
  const crossesAt = expectedCrossing(scene, x);
  const { episode } = warning;
  const isFiring = episode?.state === 'firing';
  if (isFiring && x > sign * episode.value) episode.value = sign * x;
  if (isFiring === (crossesAt !== undefined)) {
    warning.against = 0;
    return;
  }
  if (warning.against++ === 0 || t < warning.since) warning.since = t;
  const lasted = t - warning.since;

  const waitMs = isFiring ? settings.clearForMs : settings.forMs;
  if (waitMs === undefined ? !hasLasted(scene, isFiring, lasted) : lasted < waitMs) return;
  if (crossesAt === undefined) end(scene, episode!, changes);
  else if (isPast) warn(scene, undefined, changes);
  else if (crossesAt <= t + withinMs && !isStale) warn(scene, crossesAt, changes);
  else return;
  warning.against = 0;
}

/**
 * Takes in one reading. `latest` is the time of the last that arrived with it. Without `changes` it
 * is history, and raises nothing.
 */
export function lookAhead(
  member: Member,
  t: number,
  value: number,
  latest = t,
  changes?: Changes,
): void {
  const settings = member.settingsAt!(t);
  const outline = (member.state.memory.outline ??= newOutline());
  if (nonMeasurement(member, value, outline.last)) return;
  if (extend(outline, t, value, bucketFor(settings.withinMs!)) && changes)
    judge(member, settings, t, latest, changes);
}

export function lookAheadOver(parts: Part[], changes?: Changes): void {
  for (const { member, readings } of parts) {
    const { t, v } = readings;
    for (let i = 0; i < t.length; i++) lookAhead(member, t[i], v[i], t[t.length - 1], changes);
  }
}
