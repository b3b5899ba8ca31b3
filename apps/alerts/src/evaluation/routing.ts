// Hands a log entry's readings to the watches that follow them.
import { type Readings, within } from '#domain';
import { type LogEntry, readingsAt } from '#storage';
import type { Turn } from './history.js';
import type { Post, Roster } from './roster.js';

type PostTurn = Turn & { post: Post };

/** Adds each watch that it reaches to `touched`. `roused` are the turns of those that were dozing. */
export function routeEntry(
  roster: Roster,
  { seq, receivedAt, backfill, readings }: LogEntry,
  isReplay: boolean,
  touched: Set<Post>,
): { turns: PostTurn[]; roused: PostTurn[] } {
  const arrivalAt = (i: number): [number, Readings] => {
    const { id, importedAt, importedUntil } = roster.series.get(readings.ids[i])!;
    // What an earlier import has already passed is late, like any reading that is not the newest.
    const isCovered = importedAt !== null && importedAt <= receivedAt;
    const all = readingsAt(readings, i);
    return [id, isCovered ? within(all, { from: importedUntil! + 1, to: Infinity }) : all];
  };
  const positions = new Map<number, number>();
  const reached = new Map<Post, [number, Readings][]>();
  readings.ids.forEach((id, i) => {
    positions.set(id, i);
    const posts = roster.following(id);
    if (posts.length === 0 || receivedAt < (roster.series.get(id)!.deletedAt ?? 0)) return;
    const pair = arrivalAt(i);
    for (const post of posts) {
      if (post.seq < seq && !reached.get(post)?.push(pair)) reached.set(post, [pair]);
    }
  });

  const turns: PostTurn[] = [];
  const roused: PostTurn[] = [];
  for (const [post, own] of reached) {
    post.seq = seq;
    touched.add(post);
    // An import, or a write from before the rule, is only history: the watch will warm up on it.
    // So is one that an earlier form of the rule has already judged.
    if (backfill || receivedAt < (isReplay ? post.rule.changedAt : post.rule.createdAt)) {
      post.state.isCold = true;
      continue;
    }
    const turn = { post, watch: post.watch, parts: post.watch.admit(own, receivedAt) };
    if (turn.parts.length === 0) continue;
    turns.push(turn);
    if (post.watch.breachSpans(turn.parts).size === 0) continue;

    roster.rouse(post);
    if (post.watch === turn.watch) continue;
    const withSiblings = post.watch.members.flatMap(({ series: { id } }) =>
      positions.has(id) ? [arrivalAt(positions.get(id)!)] : [],
    );
    roused.push(
      Object.assign(turn, { watch: post.watch, parts: post.watch.admit(withSiblings, receivedAt) }),
    );
  }
  return { turns, roused };
}
