// The verdict on a breach: pending, then either sent as an event or recorded as a glitch.
import type { AnomalyReason } from '#algorithms';
import { formatDuration } from '#domain';
import { type Changes, newEpisode } from './changes.js';
import { gradualApproach } from './evidence/approach.js';
import { addDoubts } from './evidence/doubts.js';
import { describeWitnesses, siblingMoved, twinAgrees, witnessesOf } from './evidence/siblings.js';
import { upstreamMoved } from './evidence/upstream.js';
import { holdOf, maxHold } from './holds.js';
import { type Breach, type Member, type Threshold, profileOf } from './member.js';
import { back } from './profile.js';
import { type Settings, type Sign, describeCondition } from './rule/settings.js';
import { describeAnomaly, fixedLimit, isSustained } from './rule/threshold.js';
import { plural } from './words.js';

/** Against a daily habit of spiking, a sibling must move this many times further. */
const AGAINST_HABIT = 4;
/** Recurring breaches count as one until their pauses total this share of the longest hold. */
const PAUSE_SHARE = 0.5;
/** A reading this share of the way back from limit to floor ends an event without further ado. */
const WELL_CLEAR = 0.25;
/** An anomaly that the detector has found ordinary for this many readings is the new normal. */
const NEW_NORMAL_READINGS = 48;

/** One series in one direction, at one moment. */
export interface Side {
  member: Member;
  settings: Settings;
  sign: Sign;
  changes: Changes;
}

function reasonsOf(
  { member }: Side,
  breach: Breach,
  headline: string,
  isConfirmed = false,
): string[] {
  const doubts = Object.values(breach.chain.doubts);
  const rest = isConfirmed
    ? doubts.map((doubt) => `sent although: ${doubt}`)
    : [...doubts, ...describeWitnesses(member, breach)];
  return [headline, ...(breach.anomaly ? [breach.anomaly] : []), ...rest];
}

export function send(side: Side, breach: Breach, reason: string, verified: boolean): void {
  const { episode } = breach;
  side.changes.update(side.member.series, episode, {
    // Evidence can come after the breach has ended.
    state: episode.endedAt === null ? 'firing' : 'resolved',
    verdict: 'event',
    verified,
    reasons: reasonsOf(side, breach, reason, verified),
  });
}

/** Sends a breach, held or just ended, if other sensors back it up to time `t`. */
export function seekBacking(side: Side, breach: Breach, t: number): boolean {
  const { member, sign } = side;
  const { episode, chain, witnesses } = breach;
  const until = episode.endedAt ?? t;
  const upstream = upstreamMoved(member, sign, breach, until);
  // A hazard such as ice upsets the siblings too, but not a station upstream.
  const reason = chain.doubts.condition
    ? upstream
    : (siblingMoved(
        member,
        witnesses,
        episode.startedAt,
        until,
        chain.doubts.habit ? AGAINST_HABIT : 1,
      ) ??
      twinAgrees(member, sign, breach, Math.min(until, breach.lastAt)) ??
      upstream);
  if (reason) send(side, breach, reason, true);
  return reason !== undefined;
}

function open(side: Side, threshold: Threshold, t: number, anomaly?: AnomalyReason): Breach {
  const { member, settings, sign } = side;
  const last = member.state.breaches[sign];
  const pausedMs =
    last?.episode.state === 'suppressed'
      ? last.chain.pausedMs + t - last.episode.endedAt!
      : Infinity;
  const carriesOn =
    last && settings.forMs === undefined && pausedMs < PAUSE_SHARE * maxHold(member, settings);
  const condition = describeCondition(settings.when, sign);
  return (member.state.breaches[sign] = {
    ...threshold,
    episode: newEpisode({
      condition,
      severity: settings.severity,
      startedAt: t,
      value: back(profileOf(member).values),
    }),
    readings: 0,
    lastAt: t,
    anomaly: anomaly && describeAnomaly(anomaly, member),
    witnesses: witnessesOf(member, sign),
    chain: carriesOn
      ? { ...last.chain, pausedMs }
      : { startedAt: t, pausedMs: 0, largestStep: 0, doubts: {} },
    lastEventEnd: last?.episode.state === 'resolved' ? last.episode.endedAt! : last?.lastEventEnd,
  });
}

/** A breaching reading of a pending episode. */
function weigh(side: Side, breach: Breach, t: number, anomaly?: AnomalyReason): void {
  const { member, settings, sign, changes } = side;
  const { episode, chain } = breach;
  const lasted = t - episode.startedAt;
  if (settings.forMs !== undefined) {
    if (lasted >= settings.forMs)
      return send(
        side,
        breach,
        `lasted ${formatDuration(lasted)}; verdicts are off for this rule`,
        false,
      );
    if (lasted === 0)
      changes.update(member.series, episode, {
        reasons: [`waiting for it to last ${formatDuration(settings.forMs)}`],
      });
    return;
  }

  const knownDoubts = Object.keys(chain.doubts).length;
  addDoubts(member, sign, breach, chain.doubts);
  if (anomaly && isSustained(anomaly))
    return send(side, breach, 'has lasted over many readings', true);
  if (seekBacking(side, breach, t)) return;
  const gradual = gradualApproach(member, sign, breach);
  // A drifting sensor also creeps up, and a habitual spike can settle into small steps.
  const isExplainedAway =
    chain.doubts.condition || chain.doubts.twin || (chain.doubts.habit && t > chain.startedAt);
  if (gradual && !isExplainedAway) return send(side, breach, gradual, true);

  const hold = holdOf(member, settings, breach);
  const longest = maxHold(member, settings);
  // A default hold ends at the nearest reading, as waiting past it would teach nothing.
  const slack = settings.maxHoldMs === undefined ? profileOf(member).cadence : 0;
  if (hold === 0 || (lasted > 0 && lasted + slack / 2 >= hold)) {
    return send(
      side,
      breach,
      `lasted ${formatDuration(lasted)} without a break, though nothing confirmed it`,
      false,
    );
  }
  if (t > chain.startedAt && t - chain.startedAt + Math.max(slack, 1) > longest) {
    return send(
      side,
      breach,
      `filled most of the last ${formatDuration(t - chain.startedAt)}, though nothing confirmed it`,
      false,
    );
  }
  if (lasted === 0 || Object.keys(chain.doubts).length > knownDoubts) {
    changes.update(member.series, episode, {
      reasons: reasonsOf(side, breach, `held for up to ${formatDuration(longest)}`),
    });
  }
}

/** The first clear reading of a pending episode. A sibling may be a reading behind, so it still counts. */
function drop(side: Side, breach: Breach, t: number): void {
  const { episode } = breach;
  const headline = `held: it ended after ${plural(breach.readings, 'reading')} (${formatDuration(t - episode.startedAt)})`;
  side.changes.update(side.member.series, episode, {
    state: 'suppressed',
    verdict: 'glitch',
    endedAt: t,
    reasons: reasonsOf(side, breach, headline),
  });
  if (side.settings.forMs === undefined) seekBacking(side, breach, t);
}

/** A reading of a sent episode. Hovering at the limit, or coming straight back, keeps it open. */
function settle(
  side: Side,
  breach: Breach,
  { limit, floor }: Threshold,
  t: number,
  x: number,
): void {
  const { member, settings, sign } = side;
  const level = Array.isArray(settings.clear) ? settings.clear[sign > 0 ? 1 : 0] : settings.clear;
  const isNewNormal = settings.when.anomaly && member.state.memory.calm >= NEW_NORMAL_READINGS;
  if (x > Math.min(limit, level === undefined ? limit : sign * level) && !isNewNormal) {
    breach.clearSince = undefined;
    return;
  }
  breach.clearSince ??= t;
  const longest = maxHold(member, settings);
  const isFlapping = breach.episode.startedAt - (breach.lastEventEnd ?? -Infinity) < longest;
  const isHovering =
    level === undefined && !isNewNormal && x > limit - WELL_CLEAR * Math.max(limit - floor, 0);
  const damping = settings.forMs === undefined && (isFlapping || isHovering) ? longest / 2 : 0;
  if (t - breach.clearSince >= (settings.clearForMs ?? damping)) {
    side.changes.update(member.series, breach.episode, { state: 'resolved', endedAt: t });
  }
}

const NO_THRESHOLD = { limit: Infinity, floor: Infinity };

/** Judges the series' latest reading. */
export function judge(side: Side, current: Threshold | undefined, anomaly?: AnomalyReason): void {
  const { member, settings, sign } = side;
  const { times, values } = profileOf(member);
  const [t, x] = [back(times), sign * back(values)];
  let breach = member.state.breaches[sign];
  const state = breach?.episode.state;
  let threshold = current ?? NO_THRESHOLD;
  if (breach && (state === 'pending' || state === 'firing')) {
    // A moving threshold stands still during a hold, or a level that jumps and stays would seem to end.
    const standsStill =
      settings.when.anomaly ||
      (state === 'pending' && current && fixedLimit(settings, sign) === undefined);
    if (standsStill) threshold = breach;
    else if (state === 'pending' && current) Object.assign(breach, current);
  } else if (x > threshold.limit) breach = open(side, threshold, t, anomaly);
  else return;

  if (x > threshold.limit) {
    breach.readings++;
    breach.lastAt = t;
    if (x > sign * breach.episode.value) breach.episode.value = sign * x;
  }
  if (state === 'firing') settle(side, breach, threshold, t, x);
  else if (x > threshold.limit) weigh(side, breach, t, anomaly);
  else drop(side, breach, t);
}
