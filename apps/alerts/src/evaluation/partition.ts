import { type Change, WATCH_STATE_VERSION, type WatchState } from '#alerting';
import { MINUTE, SECOND } from '#domain';
import {
  type AlertChange,
  type Database,
  type Head,
  type Lease,
  type LogEntry,
  advanceCursor,
  deleteWatches,
  loadWatches,
  openAlerts,
  readLog,
  saveAlerts,
  saveWatches,
  seriesInPartition,
  watchedSeries,
} from '#storage';
import { giveWay } from './give-way.js';
import { dropRejected, loadUpstream, warmUp } from './history.js';
import { closeOrphans, resumeAlerts } from './open-alerts.js';
import { type Post, Roster, type Saved, keyOf } from './roster.js';
import { routeEntry } from './routing.js';
import { type Rulebook, editedAt } from './rulebook.js';

const READINGS_PER_READ = 50_000;
/** A watch that changed no alert is saved only this often. After a crash, the log brings it up to date. */
const CHECKPOINT_MS = 20 * SECOND;
const CHECKPOINT_MS_PER_MEMBER = 10;
const PROGRESS_MS = 400;
const UPSTREAM_RECHECK_MS = 2 * SECOND;

const LONGEST_PAUSE_MS = 5 * MINUTE;

export class LeaseLost extends Error {}

/** Evaluates one leased partition. After any error, discard it: a new one resumes from Postgres. */
export class PartitionEvaluator {
  private rulebook: Rulebook | undefined;
  private roster = new Roster([], []);
  /** The last entry evaluated, and the last that Postgres knows to be. */
  private seen: number;
  private reported = -1;
  private readonly unsaved = new Set<Post>();
  /** Watches that must be saved with the alert changes that they made. */
  private readonly changed = new Set<Post>();
  private alerts: AlertChange[] = [];
  private obsolete: Saved[] = [];
  /** The earliest that each watch with a timer can need a tick. */
  private readonly timers = new Map<Post, number>();
  private checkpointAt = Date.now();
  private committedAt = 0;
  private upstreamCheckedAt = 0;
  private downSinceMs: number | undefined;

  constructor(
    private readonly db: Database,
    readonly lease: Lease,
  ) {
    this.seen = lease.seq;
  }

  /** Takes one helping of the log, and returns whether there is more. Timers wait until there is none. */
  async advance(head: Head, rulebook: Rulebook): Promise<boolean> {
    const lastSeq = head.lastSeqs[this.lease.partition];
    if (rulebook !== this.rulebook) {
      // Writes from before an edit are judged by the rule as it was, and saved so as never to be replayed.
      const editMs = this.rulebook && editedAt(this.rulebook, rulebook);
      if (this.rulebook && editMs !== undefined) {
        const hasMore = await this.consume(lastSeq, this.rulebook, editMs);
        await this.commit(!hasMore);
        if (hasMore) return true;
      }
      await this.adopt(rulebook, head.nowMs);
    }
    const isBehind = await this.consume(lastSeq, rulebook, Infinity);
    if (!isBehind) await this.fireTimers(head, rulebook);
    const isCheckpoint =
      Date.now() - this.checkpointAt >
      CHECKPOINT_MS + CHECKPOINT_MS_PER_MEMBER * this.roster.members;
    if (isCheckpoint) this.roster.lull();
    await this.commit(isCheckpoint);
    return isBehind;
  }

  /** Saves the watches, alerts, outbox rows and cursor together, if the lease is still ours. */
  async commit(isCheckpoint: boolean): Promise<void> {
    const posts = [...(isCheckpoint ? this.unsaved : this.changed)];
    const hasProgress = isCheckpoint
      ? this.seen > this.lease.seq
      : this.seen > this.reported && Date.now() - this.committedAt > PROGRESS_MS;
    if (isCheckpoint) this.checkpointAt = Date.now();
    if (posts.length + this.alerts.length + this.obsolete.length === 0 && !hasProgress) return;

    const { partition } = this.lease;
    for (const post of posts) this.unsaved.delete(post);
    if (this.unsaved.size === 0) this.lease.seq = this.seen;
    await this.db.transaction(async (tx) => {
      if (!(await advanceCursor(tx, this.lease, this.seen))) throw new LeaseLost();
      await deleteWatches(tx, partition, this.obsolete);
      await saveWatches(tx, partition, posts, WATCH_STATE_VERSION);
      await saveAlerts(tx, this.alerts);
    });
    this.changed.clear();
    this.alerts = [];
    this.obsolete = [];
    this.reported = this.seen;
    this.committedAt = Date.now();
  }

  /** Evaluates one helping of the entries received before `untilMs`. Returns whether there are more. */
  private async consume(lastSeq: number, rulebook: Rulebook, untilMs: number): Promise<boolean> {
    const { db, roster } = this;
    if (rulebook.rules.length === 0) this.seen = Math.max(this.seen, lastSeq);
    if (this.seen >= lastSeq) return false;
    const range = { afterSeq: this.seen, lastSeq, readings: READINGS_PER_READ };
    const entries = await readLog(db, this.lease.partition, range);
    // They are gone only if a newer owner has passed them.
    if (entries.length === 0) throw new LeaseLost();
    // Each addition to a source remakes its watches, so take in all of a helping's at once.
    const unknown = entries.flatMap(({ readings }) =>
      readings.ids.filter((id) => !roster.series.has(id)),
    );
    if (unknown.length > 0) roster.add(await watchedSeries(db, [...new Set(unknown)]));
    for (const entry of entries) {
      if (entry.receivedAt >= untilMs) return false;
      await this.evaluate(entry, rulebook);
    }
    return this.seen < lastSeq;
  }

  private async adopt(rulebook: Rulebook, nowMs: number): Promise<void> {
    const { db, lease } = this;
    const saved = this.rulebook
      ? this.roster.all
      : await loadWatches<WatchState>(db, lease.partition, WATCH_STATE_VERSION);
    const before = new Map(saved.map((watch) => [keyOf(watch.ruleId, watch.source), watch]));
    const unsaved = new Set<unknown>(this.unsaved);
    const roster = new Roster(rulebook.rules, saved);
    if (rulebook.rules.length > 0) roster.add(await seriesInPartition(db, lease.partition));
    Object.assign(this, { rulebook, roster, obsolete: roster.takeObsolete() });
    this.unsaved.clear();
    this.timers.clear();

    const open = await openAlerts(db, lease.partition);
    resumeAlerts(
      open,
      roster,
      saved.filter(({ state }) => !state),
      nowMs,
    );
    const silent = roster.all.filter(({ rule }) => rule.body.when.silent);
    await warmUp(
      db,
      silent.map(({ watch }) => ({ watch, parts: [] })),
      nowMs,
      Infinity,
    );
    for (const post of silent) {
      post.watch.expect(({ id }) => roster.series.get(id)!.live, nowMs);
      this.retire(post, nowMs);
    }
    for (const post of roster.all) {
      const old = before.get(keyOf(post.ruleId, post.source));
      // An edit or a deletion can close a watch's alerts, and must be saved with them.
      const isEdited =
        old &&
        (old.state?.digest !== post.state.digest ||
          old.state.members.size > post.state.members.size);
      if (isEdited) this.changed.add(post);
      if (isEdited || unsaved.has(old)) this.unsaved.add(post);
      this.setTimer(post);
    }
    this.alerts = this.alerts.concat(closeOrphans(open, roster, this.alerts, nowMs));
    await this.commit(false);
  }

  private retire(post: Post, nowMs: number): void {
    this.record(
      post,
      post.watch.retire(({ id }) => this.roster.series.get(id)!.retiredAt, nowMs),
    );
  }

  private async evaluate(entry: LogEntry, { linked }: Rulebook): Promise<void> {
    const { db, roster } = this;
    if (entry.backfill)
      for (const series of await watchedSeries(db, entry.readings.ids))
        Object.assign(roster.series.get(series.id)!, series);
    const { turns, roused } = routeEntry(
      roster,
      entry,
      entry.seq <= this.lease.seenSeq,
      this.unsaved,
    );
    // A breach is rare, and deserves a longer history than the whole partition could be given.
    await warmUp(db, roused, entry.receivedAt);
    await warmUp(db, turns, entry.receivedAt, roster.members);
    await dropRejected(db, turns, roster);
    await loadUpstream(
      db,
      turns.filter(({ post }) => linked.has(post.source)),
    );
    for (const { post, watch, parts } of turns) {
      this.record(post, watch.receive(parts, entry.receivedAt));
      // The source may have been retired since this write.
      if (post.rule.body.when.silent) this.retire(post, entry.receivedAt);
      await giveWay();
    }
    this.seen = entry.seq;
    await giveWay();
  }

  private async fireTimers(
    { nowMs, upSinceMs, isBrokerAway }: Head,
    { linked }: Rulebook,
  ): Promise<void> {
    this.downSinceMs = upSinceMs === null ? (this.downSinceMs ?? nowMs) : undefined;
    // While we take no writes, no sensor is silent. Holds wait too, but nothing is held for ever.
    const holdsFrom = upSinceMs ?? Math.min(nowMs, this.downSinceMs! + LONGEST_PAUSE_MS);
    // A station upstream may report after the one below it.
    const rechecks = nowMs - this.upstreamCheckedAt >= UPSTREAM_RECHECK_MS;
    if (rechecks) this.upstreamCheckedAt = nowMs;
    const due: Post[] = [];
    for (const [post, at] of this.timers) {
      // The readings that seem to be missing may be waiting at a broker that we have lost.
      if (isBrokerAway && post.rule.body.when.silent && nowMs < at + LONGEST_PAUSE_MS) continue;
      if (at <= nowMs || (rechecks && linked.has(post.source))) due.push(post);
    }
    await loadUpstream(
      this.db,
      due.filter(({ source }) => linked.has(source)).map(({ watch }) => ({ watch, parts: [] })),
    );
    // Rows that waited for a sibling are classified now, which takes a warm classifier.
    await warmUp(
      this.db,
      due.filter(({ rule }) => rule.body.when.fault).map(({ watch }) => ({ watch, parts: [] })),
      nowMs,
    );
    for (const post of due) {
      const changes = post.watch.tick(
        nowMs,
        post.rule.body.when.silent ? (upSinceMs ?? nowMs) : holdsFrom,
      );
      if (changes.length > 0 || post.rule.body.when.fault) this.record(post, changes);
    }
  }

  private record(post: Post, changes: Change[]): void {
    this.unsaved.add(post);
    this.setTimer(post);
    for (const { series, episode, announce } of changes) {
      this.changed.add(post);
      const alert = {
        ruleId: post.ruleId,
        rule: post.rule.body.name,
        metric: series.metric,
        tags: series.tags,
        ...episode,
      };
      this.alerts.push({ seriesId: series.id, alert, announce });
    }
  }

  private setTimer(post: Post): void {
    const at = post.watch.deadline();
    if (at < Infinity) this.timers.set(post, at);
    else this.timers.delete(post);
  }
}
