// Follows a breach from reading to reading, until it is sent as an event or ends as a glitch.
import type { AnomalyReason } from '#algorithms';
import { type Episode, formatDuration } from '#domain';
import { isOpen, newEpisode } from './changes.js';
import { settle } from './clearing.js';
import { gradualApproach } from './evidence/approach.js';
import { addDoubts } from './evidence/doubts.js';
import { witnessesOf } from './evidence/siblings.js';
import { holdOf, maxHold } from './holds.js';
import { type Breach, type Member, type Threshold, profileOf } from './member.js';
import { back } from './profile.js';
import { describeAnomaly, isSustained, outgrown } from './rule/anomaly.js';
import { type Sign, describeCondition, slotOf } from './rule/settings.js';
import { fixedLimit } from './rule/threshold.js';
import {
  type Side,
  peakOf,
  reasonsOf,
  seekBacking,
  send,
  sendUnconfirmed,
  suppress,
} from './verdict.js';
import { plural, reading } from './words.js';

/** Recurring breaches count as one until their pauses total this share of the longest hold. */
const PAUSE_SHARE = 0.5;
/** This many glitches wait for a sibling whose upload is still to come. */
const KEPT_GLITCHES = 8;
const NO_THRESHOLD = { limit: Infinity, floor: Infinity };

const isFiring = ({ episode }: Breach) => episode.state === 'firing';

/** Keeps a breach that the next one displaces, if something can still happen to it. */
function shelve({ member: { state }, settings }: Side, last: Breach): void {
  if (settings.forMs !== undefined) return;
  const all = [...state.earlier, last];
  const glitches = all.filter(({ episode }) => episode.state === 'suppressed');
  state.earlier = [...all.filter(isFiring), ...glitches.slice(-KEPT_GLITCHES)];
}

export function newBreach(
  member: Member,
  sign: Sign,
  threshold: Threshold,
  episode: Episode,
): Breach {
  const { startedAt } = episode;
  return {
    ...threshold,
    sign,
    episode,
    readings: 0,
    lastAt: startedAt,
    largestStep: 0,
    doubts: {},
    witnesses: witnessesOf(member, sign),
    chain: { startedAt, pausedMs: 0, doubts: {} },
  };
}

function open(side: Side, threshold: Threshold, t: number, anomaly?: AnomalyReason): Breach {
  const { member, settings, sign } = side;
  const last = member.state.breaches[slotOf(sign)];
  if (last) shelve(side, last);
  const pausedMs =
    last?.episode.state === 'suppressed' && t > last.episode.endedAt!
      ? last.chain.pausedMs + t - last.episode.endedAt!
      : Infinity;
  const carriesOn =
    last && settings.forMs === undefined && pausedMs < PAUSE_SHARE * maxHold(member, settings);
  const episode = newEpisode({
    condition: describeCondition(settings.when, sign),
    severity: settings.severity,
    startedAt: t,
    value: back(profileOf(member).values),
  });
  return (member.state.breaches[slotOf(sign)] = {
    ...newBreach(member, sign, threshold, episode),
    anomaly: anomaly && describeAnomaly(anomaly, member),
    ...(carriesOn && {
      chain: { startedAt: last.chain.startedAt, pausedMs, doubts: { ...last.chain.doubts } },
    }),
    lastEventEnd: last?.episode.state === 'resolved' ? last.episode.endedAt! : last?.lastEventEnd,
  });
}

const lastedFor = (ms: number) => (ms > 0 ? `lasted ${formatDuration(ms)}` : '');

/** A breaching reading of a pending episode, when verdicts are off. */
function wait(side: Side, breach: Breach, t: number, forMs: number): void {
  const lasted = t - breach.episode.startedAt;
  if (lasted >= forMs) sendUnconfirmed(side, breach, lastedFor(lasted));
  else if (lasted === 0) {
    const reasons = [`waiting for it to last ${formatDuration(forMs)}`];
    side.changes.update(side.member.series, breach.episode, { reasons });
  }
}

/** A breaching reading of a pending episode. */
function weigh(side: Side, breach: Breach, t: number, anomaly?: AnomalyReason): void {
  const { member, settings, sign, changes } = side;
  const { episode, chain } = breach;
  const knownDoubts = Object.keys(breach.doubts).length;
  addDoubts(member, breach);
  const doubts = Object.assign(chain.doubts, breach.doubts);
  if (anomaly && isSustained(member, anomaly))
    return send(side, breach, 'is no spike: the average of many readings has moved', true);
  if (seekBacking(side, breach, t)) return;
  const gradual = gradualApproach(member, sign, breach);
  // A drifting sensor also creeps up, and a habitual spike can settle into small steps.
  const isExplainedAway = doubts.condition || doubts.twin || (doubts.habit && t > chain.startedAt);
  if (gradual && !isExplainedAway) return send(side, breach, gradual, true);

  const [lasted, recurred] = [t - episode.startedAt, t - chain.startedAt];
  const hold = holdOf(member, settings, breach);
  const longest = maxHold(member, settings);
  // A default hold ends at the nearest reading, as waiting past it would teach nothing.
  const slack = settings.maxHoldMs === undefined ? profileOf(member).cadence : 0;
  const isOverdue = recurred > 0 && recurred + Math.max(slack, 1) > longest;
  if (hold === 0 || (lasted > 0 && lasted + slack / 2 >= hold) || (isOverdue && !chain.pausedMs))
    return sendUnconfirmed(side, breach, lastedFor(lasted));
  if (isOverdue)
    return sendUnconfirmed(side, breach, `kept coming back for ${formatDuration(recurred)}`);
  if (lasted === 0 || Object.keys(breach.doubts).length > knownDoubts) {
    const headline = `held: reached ${peakOf(side, breach)}, and waits for evidence or to last ${formatDuration(hold)}`;
    changes.update(member.series, episode, { reasons: reasonsOf(side, breach, headline) });
  }
}

/** The first clear reading of a pending episode. A sibling may be a reading behind, so it still counts. */
function drop(side: Side, breach: Breach, t: number, value: number): void {
  const after = `${plural(breach.readings, 'reading')} (${formatDuration(t - breach.episode.startedAt)})`;
  const now = reading(value, side.member.sensor);
  suppress(side, breach, t, `reached ${peakOf(side, breach)}, but was at ${now} after ${after}`);
  seekBacking(side, breach, t);
}

/** Judges the series' latest reading. */
export function judge(side: Side, current: Threshold | undefined, anomaly?: AnomalyReason): void {
  const { member, settings, sign } = side;
  const { breaches, earlier } = member.state;
  const { times, values } = profileOf(member);
  const t = back(times);
  const x = sign * back(values);
  let breach = breaches[slotOf(sign)];
  // Timed from the future, it would be held until the clock caught up.
  if (breach?.episode.state === 'pending' && t < breach.lastAt)
    suppress(side, breach, t, `reached ${peakOf(side, breach)}, but its clock was then put back`);

  let sent = breach && isFiring(breach) ? breach : undefined;
  for (const under of earlier) {
    if (under.sign !== sign || !isFiring(under)) continue;
    settle(side, under, settings.when.anomaly ? under : (current ?? NO_THRESHOLD), t, x);
    if (isFiring(under)) sent ??= under;
  }
  // An anomaly that was sent covers the next one, unless that dwarfs it.
  let threshold = (anomaly && sent ? outgrown(member, sent) : current) ?? NO_THRESHOLD;
  const displaces = anomaly && breach === sent && x > threshold.limit;
  if (breach && isOpen(breach.episode) && !displaces) {
    // A moving threshold stands still during a hold, or a level that jumps and stays would seem to end.
    const isPending = !isFiring(breach);
    const standsStill =
      settings.when.anomaly || (isPending && current && fixedLimit(settings, sign) === undefined);
    if (standsStill) threshold = breach;
    else if (isPending && current) Object.assign(breach, current);
  } else if (x > threshold.limit) breach = open(side, threshold, t, anomaly);
  else return;

  const isBreaching = x > threshold.limit;
  if (isBreaching) {
    breach.readings++;
    breach.lastAt = t;
    if (x > sign * breach.episode.value) breach.episode.value = sign * x;
  }
  if (isFiring(breach)) settle(side, breach, threshold, t, x);
  else if (!isBreaching) drop(side, breach, t, sign * x);
  else if (settings.forMs === undefined) weigh(side, breach, t, anomaly);
  else wait(side, breach, t, settings.forMs);
}
