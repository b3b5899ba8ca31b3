// How long a breach waits.
import { HOUR, MINUTE, SECOND } from '#domain';
import { uploadPeriod } from './arrivals.js';
import { type Breach, type Doubt, type Member, profileOf } from './member.js';
import type { Settings } from './rule/settings.js';

const SHORTEST_DEFAULT_MS = 5 * MINUTE;
const LONGEST_DEFAULT_MS = 2 * HOUR;
/** Before a series' second reading. Long enough for a 15-minute station to send it. */
const UNKNOWN_CADENCE_MS = 30 * MINUTE;
const NO_DOUBT_SHARE = 1 / 8;
const MILD_DOUBT_SHARE = 3 / 8;
const STRONG_DOUBTS: Doubt[] = ['habit', 'range', 'condition', 'twin'];
/** After our own outage, agents need a moment to send what they have kept. */
export const CATCH_UP_MS = 15 * SECOND;

/** The longest that a breach is held while its readings keep coming. */
export function maxHold(member: Member, { maxHoldMs }: Settings): number {
  const { cadence } = profileOf(member);
  if (maxHoldMs !== undefined || cadence === 0) return maxHoldMs ?? UNKNOWN_CADENCE_MS;
  return Math.max(
    Math.min(Math.max(10 * cadence, SHORTEST_DEFAULT_MS), LONGEST_DEFAULT_MS),
    2 * cadence,
  );
}

/** How long an unbroken breach must last to be sent with nothing to confirm it. */
export function holdOf(member: Member, settings: Settings, { chain }: Breach): number {
  const longest = maxHold(member, settings);
  const doubts = Object.keys(chain.doubts) as Doubt[];
  if (doubts.length === 0) return NO_DOUBT_SHARE * longest;
  const isStrong =
    settings.maxHoldMs !== undefined || doubts.some((doubt) => STRONG_DOUBTS.includes(doubt));
  return isStrong ? longest : MILD_DOUBT_SHARE * longest;
}

/**
 * When, on our clock, a pending breach is sent if no further reading comes. It counts on from the
 * latest arrival, so a logger whose clock is wrong or whose uploads lag still gets its full hold.
 */
export function holdDeadline(
  member: Member,
  settings: Settings,
  { chain, episode }: Breach,
  upSinceMs: number,
): number {
  const { arrivals } = member.state;
  // A logger may have only just begun to send batches, but a longer one is likelier a backlog.
  const seen = arrivals.gaps.length > 0 ? uploadPeriod(arrivals) : 0;
  const period = Math.max(seen, Math.min(arrivals.span, LONGEST_DEFAULT_MS));
  const nextUpload = 1.5 * Math.max(period, profileOf(member).cadence);
  const isBatched = period > 1.5 * profileOf(member).cadence;
  let left = chain.startedAt + maxHold(member, settings) - arrivals.newest;
  if (settings.forMs !== undefined)
    left = Math.max(
      episode.startedAt + settings.forMs - arrivals.newest,
      nextUpload || UNKNOWN_CADENCE_MS,
    );
  // Only while there is hold left, or uploads of error codes would put it off for ever.
  else if (settings.maxHoldMs === undefined && isBatched && left > 0)
    left = Math.max(left, nextUpload);
  return Math.ceil(Math.max(arrivals.at + left, upSinceMs + Math.min(left, CATCH_UP_MS)));
}
