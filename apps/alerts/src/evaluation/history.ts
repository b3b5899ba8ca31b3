// Gives watches the stored readings that they ask for.
import { type Part, WARM_UP_READINGS, type Watch, upstreamRange } from '#alerting';
import { type Readings, type SeriesRange, withoutRejected } from '#domain';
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

/** `sharers` is how many members share the budget, if more than these watches have. */
export async function warmUp(
  db: Sql,
  turns: Turn[],
  nowMs: number,
  sharers?: number,
): Promise<void> {
  const cold = turns.filter(({ watch }) => watch.state.isCold);
  const members = sharers ?? cold.reduce((count, { watch }) => count + watch.members.length, 0);
  const history = Math.min(
    Math.max(Math.floor(WARM_UP_BUDGET / members), LEAST_HISTORY),
    WARM_UP_READINGS,
  );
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
