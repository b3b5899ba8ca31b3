import { MAX_TIME, MINUTE, type PlacedAlert, type Silence } from '#domain';
import { mismatch } from './matching.js';
import { weeklyEnd } from './weekly.js';

/** The first clear reading comes a little after the cause has gone. */
const SETTLING_MS = 30 * MINUTE;

export interface Muting {
  silence: Silence;
  /** `MAX_TIME` when it lasts as long as the alert. */
  until: number;
  /** The episode is over, and by its own times lay within the silence. */
  isWithin: boolean;
}

function endOf({ from, to, recurring }: Silence, atMs: number): number | undefined {
  const end = to ?? MAX_TIME;
  if (atMs < from || atMs >= end) return undefined;
  if (!recurring) return end;
  const thisTime = weeklyEnd(recurring, recurring.timezone, atMs);
  return thisTime && Math.min(thisTime, end);
}

/** Gives the silence that covers an alert at `nowMs`, if one does. */
export function silencer(
  silences: Silence[],
  nowMs: number,
): (placed: PlacedAlert) => Muting | undefined {
  const prepared = silences.map((silence) => ({
    silence,
    ids: silence.alertIds && new Set(silence.alertIds),
    until: endOf(silence, nowMs),
  }));
  return (placed) => {
    const { id, startedAt, endedAt, approaching } = placed.alert;
    let muting: Muting | undefined;
    for (const { silence, ids, until } of prepared) {
      if (until === undefined && endedAt === null) continue;
      // Work on a station's sensors says nothing of what is coming down the river.
      if (silence.visit && approaching) continue;
      if (ids ? !ids.has(id) : mismatch(silence.match, placed)) continue;
      // A logger may upload during a silence what came before it, or afterwards what lay within it.
      const end = endedAt === null ? undefined : endOf(silence, startedAt);
      if (end !== undefined && endedAt! <= end + SETTLING_MS)
        return { silence, until: end, isWithin: true };
      if (until !== undefined)
        muting ??= { silence, until, isWithin: ids !== null && endedAt !== null };
    }
    return muting;
  };
}
