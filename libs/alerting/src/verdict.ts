// Passes a verdict on a breach, and gives the reasons.
import { formatDuration } from '#domain';
import type { Changes } from './changes.js';
import { describeWitnesses, siblingMoved, twinAgrees } from './evidence/siblings.js';
import { upstreamMoved } from './evidence/upstream.js';
import { type Breach, type Member, profileOf } from './member.js';
import type { Settings, Sign } from './rule/settings.js';
import { reading } from './words.js';

/** Against a daily habit of spiking, a sibling must move this many times further. */
const AGAINST_HABIT = 4;

/** One series in one direction, at one moment. */
export interface Side {
  member: Member;
  settings: Settings;
  sign: Sign;
  changes: Changes;
}

export function reasonsOf(
  { member }: Side,
  breach: Breach,
  headline: string,
  isConfirmed = false,
): string[] {
  const doubts = Object.values(breach.doubts);
  const rest = isConfirmed
    ? doubts.map((doubt) => `sent despite a doubt: ${doubt}`)
    : [...doubts, ...describeWitnesses(member, breach)];
  return [headline, ...(breach.anomaly ? [breach.anomaly] : []), ...rest];
}

export const peakOf = ({ member }: Side, { episode }: Breach) =>
  reading(episode.value, member.sensor);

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

/** Sends a breach that has only its lasting to speak for it. `how` says how it lasted. */
export function sendUnconfirmed(side: Side, breach: Breach, how: string): void {
  const why =
    side.settings.forMs === undefined ? 'nothing confirmed it' : 'verdicts are off for this rule';
  send(side, breach, `reached ${peakOf(side, breach)}${how && ` and ${how}`}; ${why}`, false);
}

/** Sends a breach whose hold ran out on our clock. */
export function expire(side: Side, breach: Breach, nowMs: number): void {
  const { at, newest } = side.member.state.arrivals;
  const waited = nowMs - at + Math.max(newest - breach.chain.startedAt, 0);
  sendUnconfirmed(side, breach, `was still not over after ${formatDuration(waited)}`);
}

export function suppress(side: Side, breach: Breach, t: number, why: string): void {
  side.changes.update(side.member.series, breach.episode, {
    state: 'suppressed',
    verdict: 'glitch',
    endedAt: t,
    reasons: reasonsOf(side, breach, `held: ${why}`),
  });
}

/** Sends a breach, held or just ended, if other sensors back it up to time `t`. */
export function seekBacking(side: Side, breach: Breach, t: number): boolean {
  const { member, settings, sign } = side;
  if (settings.forMs !== undefined) return false;
  const { episode, chain, witnesses, lastAt } = breach;
  // A sibling that has uploaded further says nothing of readings that we have yet to see.
  const until = episode.endedAt ?? Math.min(t, lastAt + profileOf(member).cadence);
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
      twinAgrees(member, sign, breach, Math.min(until, lastAt)) ??
      upstream);
  if (reason) send(side, breach, reason, true);
  return reason !== undefined;
}
