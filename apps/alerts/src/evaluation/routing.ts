// Hands a log entry's readings to the watches that follow them.
import type { Arrived } from '#alerting';
import { type Readings, firstAtOrAfter } from '#domain';
import type { LogEntry } from '#storage';
import type { Turn } from './history.js';
import type { Post, Roster } from './roster.js';

export type PostTurn = Turn & { post: Post };

/** The entry's readings, less those of a series deleted since, and those that an earlier import has passed. */
export function arrivedIn(
  { revised, series }: Roster,
  { receivedAt, readings }: LogEntry,
): Arrived {
  const { ids, starts, t, v } = readings;
  const firsts = revised.size > 0 ? starts.slice() : starts;
  for (let i = 0; revised.size > 0 && i < ids.length; i++) {
    if (!revised.has(ids[i])) continue;
    const { importedAt, importedUntil, deletedAt } = series.get(ids[i])!;
    if (receivedAt < (deletedAt ?? 0)) firsts[i] = starts[i + 1];
    else if (importedAt !== null && importedAt <= receivedAt)
      firsts[i] += firstAtOrAfter(t.subarray(starts[i], starts[i + 1]), importedUntil! + 1);
  }
  return { ids, starts, firsts, t, v };
}

/** Adds each watch that it reaches to `touched`. */
export function routeEntry(
  { followers }: Roster,
  { seq, receivedAt, backfill }: LogEntry,
  { ids, firsts, starts, t, v }: Arrived,
  isReplay: boolean,
  touched: Set<Post>,
): PostTurn[] {
  const reached = new Map<Post, [number, Readings][]>();
  for (let i = 0; followers.size > 0 && i < ids.length; i++) {
    const posts = followers.get(ids[i]);
    if (!posts) continue;
    // A copy, as a watch may keep it and the next entry is decoded over this one.
    const [start, end] = [firsts[i], starts[i + 1]];
    const pair: [number, Readings] = [ids[i], { t: t.slice(start, end), v: v.slice(start, end) }];
    for (const post of posts) {
      if (post.seq < seq && !reached.get(post)?.push(pair)) reached.set(post, [pair]);
    }
  }

  const turns = [];
  for (const [post, own] of reached) {
    post.seq = seq;
    touched.add(post);
    // An import, or a write from before the rule, is only history: the watch will warm up on it.
    // So is one that an earlier form of the rule has already judged.
    if (backfill || receivedAt < (isReplay ? post.rule.changedAt : post.rule.createdAt)) {
      post.state.isCold = true;
      continue;
    }
    const parts = post.watch.admit(own, receivedAt);
    if (parts.length > 0) turns.push({ post, watch: post.watch, parts });
  }
  return turns;
}
