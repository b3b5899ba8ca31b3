// Runs the clock for a partition's watches.
import type { Change } from '#alerting';
import { MINUTE, SECOND } from '#domain';
import type { Head, Sql } from '#storage';
import { evenShare, idleTurn, loadUpstream, warmUp } from './history.js';
import type { Post } from './roster.js';

const UPSTREAM_RECHECK_MS = 2 * SECOND;
const LONGEST_PAUSE_MS = 5 * MINUTE;

export class Timers {
  /** The earliest that each watch with a timer can need a tick. */
  private readonly deadlines = new Map<Post, number>();
  private upstreamCheckedAt = 0;
  private downSinceMs: number | undefined;

  set(post: Post): void {
    const at = post.isAsleep ? Infinity : post.watch.deadline();
    if (at < Infinity) this.deadlines.set(post, at);
    else this.deadlines.delete(post);
  }

  clear(): void {
    this.deadlines.clear();
  }

  /** Ticks the watches that are due, and returns those that changed. `linked` sources have another upstream. */
  async fire(
    db: Sql,
    { nowMs, upSinceMs, outages, isBrokerAway }: Head,
    linked: Set<string>,
  ): Promise<[Post, Change[]][]> {
    this.downSinceMs = upSinceMs === null ? (this.downSinceMs ?? nowMs) : undefined;
    // While we take no writes, no sensor is silent. Holds wait too, but nothing is held for ever.
    const holdsFrom = upSinceMs ?? Math.min(nowMs, this.downSinceMs! + LONGEST_PAUSE_MS);
    // A station upstream may report after the one below it.
    const rechecks = nowMs - this.upstreamCheckedAt >= UPSTREAM_RECHECK_MS;
    if (rechecks) this.upstreamCheckedAt = nowMs;
    const due: Post[] = [];
    for (const [post, at] of this.deadlines) {
      // The readings that seem to be missing may be waiting at a broker that we have lost.
      if (isBrokerAway && post.rule.body.when.silent && nowMs < at + LONGEST_PAUSE_MS) continue;
      if (at <= nowMs || (rechecks && linked.has(post.source))) due.push(post);
    }
    await loadUpstream(db, due.filter(({ source }) => linked.has(source)).map(idleTurn));
    // Rows that waited for a sibling are classified now, which takes a warm classifier.
    const classifying = due.filter(({ rule }) => rule.body.when.fault);
    await warmUp(db, classifying.map(idleTurn), nowMs, evenShare(Infinity));
    return due.flatMap((post): [Post, Change[]][] => {
      const { silent, fault } = post.rule.body.when;
      const changes = post.watch.tick(nowMs, silent ? (upSinceMs ?? nowMs) : holdsFrom, outages);
      return changes.length > 0 || fault ? [[post, changes]] : [];
    });
  }
}
