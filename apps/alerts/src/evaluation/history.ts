// Gives watches the stored readings that they ask for.
import { type Arrived, type Part, WARM_UP_READINGS, type Watch, upstreamRange } from '#alerting';
import { type Readings, SECOND, type SeriesRange, withoutRejected } from '#domain';
import { type Sql, findUpstream, readRanges, rejectedOf } from '#storage';
import { giveWay } from './give-way.js';
import type { Roster } from './roster.js';

/** What one partition may replay to warm up, so that a rule on 100,000 series starts within seconds. */
const WARM_UP_BUDGET = 500_000;
const LEAST_HISTORY = 40;

export interface Turn {
  watch: Watch;
  parts: Part[];
}

/** A turn in which the watch has no new readings. */
export const idleTurn = ({ watch }: Pick<Turn, 'watch'>): Turn => ({ watch, parts: [] });

const shareOf = (budget: number, sharers: number, least: number) =>
  Math.min(Math.max(Math.floor(budget / sharers), least), WARM_UP_READINGS);

/** How much history each series of the partition can have. */
export const evenShare = (sharers: number) => shareOf(WARM_UP_BUDGET, sharers, LEAST_HISTORY);

/** A breach is rare, and deserves a longer history than that. But in a storm, the savings run out. */
const SAVINGS = { most: 200_000, perMs: 50_000 / SECOND, leastHistory: 100 };
let saved = { readings: SAVINGS.most, at: 0 };

export function wakingShare(cold: Turn[]): number {
  const at = performance.now();
  const readings = Math.min(saved.readings + SAVINGS.perMs * (at - saved.at), SAVINGS.most);
  const members = cold.reduce((sum, { watch }) => sum + watch.members.length, 0);
  const share = shareOf(readings, members, SAVINGS.leastHistory);
  saved = { readings: Math.max(readings - share * members, 0), at };
  return share;
}

/** Once one outdated lookout has a reading, brings all up to date. */
export async function recall(db: Sql, roster: Roster, { ids, starts, t }: Arrived): Promise<void> {
  const { lookouts } = roster;
  if (!roster.isBusy || lookouts.outdated.size === 0) return;
  const firsts = new Map<number, number>();
  let earliest = Infinity;
  for (let i = 0; i < ids.length; i++) {
    if (!lookouts.outdated.has(ids[i])) continue;
    firsts.set(ids[i], t[starts[i]]);
    earliest = Math.min(earliest, t[starts[i]]);
  }
  if (firsts.size === 0) return;
  const history = evenShare(lookouts.size);
  const ranges = Array.from(lookouts.outdated, (id) => {
    const to = Math.max(firsts.get(id) ?? earliest, lookouts.of(id).newest + 1);
    return { series: roster.series.get(id)!, from: to, to, history };
  });
  for await (const { series, readings } of readRanges(db, ranges))
    lookouts.recall(series.id, readings, roster.series.get(series.id)!.trimmedAt ?? 0);
}

/** Gives the watches that are cold about `history` readings of each member. */
export async function warmUp(
  db: Sql,
  turns: Turn[],
  nowMs: number,
  history: number,
): Promise<void> {
  const cold = turns.filter(({ watch }) => watch.state.isCold);
  if (cold.length === 0) return;
  let next = 0;
  let loaded: Readings[] = [];
  const ranges = cold.map(({ watch, parts }) => watch.historyBefore(parts, nowMs, history));
  const reviewed = ranges.filter((_, i) => cold[i].watch.skipsRejected).flat();
  const spans = reviewed.length > 0 ? await rejectedOf(db, reviewed) : [];
  const rejected = new Map(reviewed.map((range, i) => [range, spans[i]]));
  for await (const { readings } of readRanges(db, ranges.flat())) {
    const kept = withoutRejected(readings, rejected.get(ranges[next][loaded.length]) ?? []);
    if (loaded.push(kept) < cold[next].watch.members.length) continue;
    cold[next++].watch.warm(loaded);
    loaded = [];
    await giveWay();
  }
}

/** A review or a site visit may reject readings before they arrive. */
export async function dropRejected(db: Sql, turns: Turn[], roster: Roster): Promise<void> {
  const doubted = turns
    .flatMap(({ watch, parts }) => (watch.skipsRejected ? parts : []))
    .filter(({ member, readings }) => {
      const { rejectedUntil } = roster.series.get(member.series.id)!;
      return rejectedUntil !== null && readings.t[0] < rejectedUntil;
    });
  if (doubted.length === 0) return;
  const rejected = await rejectedOf(
    db,
    doubted.map(({ member: { series }, readings: { t } }) => ({
      series,
      from: t[0],
      to: t.at(-1)! + 1,
    })),
  );
  doubted.forEach((part, i) => (part.readings = withoutRejected(part.readings, rejected[i])));
  for (const turn of turns) turn.parts = turn.parts.filter(({ readings }) => readings.t.length > 0);
}

export async function loadUpstream(db: Sql, turns: Turn[]): Promise<void> {
  const spans = turns.flatMap(({ watch, parts }) => [...watch.breachSpans(parts)]);
  if (spans.length === 0) return;
  const upstream = await findUpstream(
    db,
    spans.map(([{ series }]) => series.id),
  );
  const wanted = spans.flatMap(([member, { from, to }]) => {
    member.upstream = [];
    return (upstream.get(member.series.id) ?? []).map((link) => ({
      member,
      link,
      range: upstreamRange(link, from, to),
    }));
  });
  let next = 0;
  for await (const { readings } of readRanges(
    db,
    wanted.map(({ range }): SeriesRange => range),
  )) {
    const { member, link } = wanted[next++];
    member.upstream.push({ ...link, readings });
  }
}
