// Decides from what the lookouts saw which sleeping watches must wake, and wakes them.
import {
  MOVED,
  type Sighting,
  WATCH_STATE_VERSION,
  type WatchState,
  concerns,
  mayLearnSiblings,
  overdueAt,
  shortestSilence,
} from '#alerting';
import { type TimeRange, selects } from '#domain';
import { type Sql, type WatchedSeries, loadSleepers } from '#storage';
import { giveWay } from './give-way.js';
import { type Post, type Roster, type Source, keyOf } from './roster.js';
import type { LiveRule } from './rulebook.js';

/** A watch to wake, and the time of the first reading that it is to judge. */
export interface Call {
  rule: LiveRule;
  source: Source;
  from: number;
}

export function callsFor(roster: Roster, sightings: Sighting[]): Call[] {
  const calls = new Map<string, Call>();
  for (const { id, signs, readings } of sightings) {
    if (signs === MOVED) continue;
    const source = roster.sourceOf(id);
    for (const rule of source.sleepers) {
      const guard = roster.guardOf(rule, roster.series.get(id)!);
      if (guard && concerns(guard, signs, readings.v))
        calls.set(keyOf({ ruleId: rule.id, source: source.name }), {
          rule,
          source,
          from: readings.t[0],
        });
    }
  }
  return [...calls.values()];
}

/** Widens the narrow watches that have yet to take entry `seq`, where a sibling has moved in it. */
export function widenFor(roster: Roster, sightings: Sighting[], seq: number): void {
  for (const { id, signs } of sightings) {
    if ((signs & MOVED) === 0 || roster.members === 0) continue;
    for (const post of roster.sourceOf(id).posts) {
      const isUnheard =
        post.state.isNarrow && !selects(post.rule.body.select, roster.series.get(id)!);
      if (isUnheard && post.seq < seq) roster.widen(post);
    }
  }
}

/** Siblings that have kept still confirm nothing, so a watch on one series can do without them. */
function needsNoSiblings(roster: Roster, { rule, source, from }: Call): boolean {
  if (!mayLearnSiblings(rule.body, source.series)) return false;
  const siblings = source.series.filter((series) => !selects(rule.body.select, series));
  return (
    siblings.length === source.series.length - 1 &&
    !roster.isRestless(rule, source) &&
    !siblings.some(({ id }) => roster.lookouts.of(id).mayConfirm(from))
  );
}

/** Each is then up to entry `seq`. In a storm, which would fill the memory, they wake narrow if they can. */
export async function wake(db: Sql, roster: Roster, calls: Call[], seq: number): Promise<Post[]> {
  if (calls.length === 0) return [];
  const keys = calls.map(({ rule, source }) => ({ ruleId: rule.id, source: source.name }));
  const dormant = keys.filter((key) => roster.dormant.has(keyOf(key)));
  const { partition } = calls[0].source.series[0];
  const loaded = await loadSleepers<WatchState>(db, partition, dormant, WATCH_STATE_VERSION);
  const states = new Map(dormant.map((key, i) => [key, loaded[i]]));
  const posts: Post[] = [];
  for (const [i, call] of calls.entries()) {
    const isNarrow = roster.isStormy && needsNoSiblings(roster, call);
    posts.push(roster.wake(call.rule, call.source, { seq, state: states.get(keys[i]) }, isNarrow));
    await giveWay();
  }
  return posts;
}

/** Since when a silence rule has been waiting for a series, if it expects to hear from it. */
export function quietSince(
  roster: Roster,
  rule: LiveRule,
  { id, live }: WatchedSeries,
): number | undefined {
  const { at, postedAt } = roster.lookouts.of(id);
  if (at === -Infinity) return live ? Math.max(postedAt, rule.createdAt) : undefined;
  return Math.max(at, rule.createdAt);
}

/** The sleeping silence watches that may have something to report, and when next to look for any. */
export function overdue(
  roster: Roster,
  nowMs: number,
  outages: TimeRange[],
): { calls: Call[]; nextAt: number } {
  const calls: Call[] = [];
  let nextAt = Infinity;
  for (const rule of roster.rules.filter(({ body }) => body.when.silent)) {
    // A series that reports from now on cannot be overdue any sooner.
    nextAt = Math.min(nextAt, nowMs + shortestSilence(rule.body));
    for (const source of roster.sources.values()) {
      if (!source.sleepers.includes(rule)) continue;
      const deadline = source.series.reduce((earliest, series) => {
        const guard = roster.guardOf(rule, series);
        const since = guard && quietSince(roster, rule, series);
        if (!guard || since === undefined) return earliest;
        return Math.min(
          earliest,
          overdueAt(since, roster.lookouts.of(series.id).allowance(guard), outages),
        );
      }, Infinity);
      if (deadline <= nowMs) calls.push({ rule, source, from: -Infinity });
      else nextAt = Math.min(nextAt, deadline);
    }
  }
  return { calls, nextAt };
}
