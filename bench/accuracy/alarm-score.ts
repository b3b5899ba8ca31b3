// Scores notifications against people's labels. docs/accuracy.md defines the terms.
import { HOUR, MINUTE } from '#domain';

const QUIET_MS = 3 * HOUR;
const SUSTAINED_MS = 45 * MINUTE;

export interface Labelled {
  t: number;
  breaches: boolean;
  /** `fault`, `real`, `ok`, or empty when not known. */
  label: string;
}

interface Episode {
  first: number;
  last: number;
  good: number;
  bad: number;
  /** The start of its first unbroken run that proves it real. */
  provenFrom?: number;
}

export interface Tally {
  false: number;
  glitches: number;
  caught: number;
  events: number;
  delayMs: number;
}

export const newTally = (): Tally => ({ false: 0, glitches: 0, caught: 0, events: 0, delayMs: 0 });

function episodesOf(readings: Labelled[]): Episode[] {
  const episodes: Episode[] = [];
  let runStart: number | undefined;
  let okSince: number | undefined;
  for (const { t, breaches, label } of readings) {
    const isNew = t - (episodes.at(-1)?.last ?? -Infinity) > QUIET_MS;
    if (!breaches || isNew) runStart = okSince = undefined;
    if (!breaches) continue;
    if (isNew) episodes.push({ first: t, last: t, good: 0, bad: 0 });
    const episode = episodes[episodes.length - 1];
    episode.last = t;
    runStart = label === 'fault' ? undefined : (runStart ?? t);
    okSince = label === 'ok' ? (okSince ?? t) : undefined;
    if (label === 'fault') episode.bad++;
    else if (label) episode.good++;
    if (label === 'real' || t - (okSince ?? t) >= SUSTAINED_MS) episode.provenFrom ??= runStart;
  }
  return episodes;
}

/** Adds one series under one rule to the tally. */
export function addScore(tally: Tally, readings: Labelled[], notifiedAt: number[]): void {
  const episodes = episodesOf(readings);
  const firstSent = new Map<Episode, number>();
  for (const t of notifiedAt.toSorted((a, b) => a - b)) {
    const episode = episodes.find(({ first, last }) => first <= t && t <= last + QUIET_MS);
    if (!episode) tally.false++;
    else if (!firstSent.has(episode)) firstSent.set(episode, t);
  }
  for (const episode of episodes) {
    const { provenFrom, good, bad } = episode;
    const sent = firstSent.get(episode);
    if (provenFrom === undefined && bad > 0 && bad >= good) {
      tally.glitches++;
      if (sent !== undefined) tally.false++;
    } else if (provenFrom !== undefined && good > bad) {
      tally.events++;
      if (sent === undefined) continue;
      tally.caught++;
      tally.delayMs += Math.max(sent - provenFrom, 0);
    }
  }
}
