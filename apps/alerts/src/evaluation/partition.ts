import { type Arrived, type Change, WATCH_STATE_VERSION, type WatchState } from '#alerting';
import { SECOND } from '#domain';
import {
  type AlertChange,
  type Database,
  EntryDecoder,
  type Head,
  type Lease,
  type LogEntry,
  type Sql,
  type StoredEntry,
  type WatchedSeries,
  advanceCursor,
  decodeSeriesIds,
  deleteWatches,
  loadLookouts,
  loadWatches,
  openAlerts,
  saveAlerts,
  saveLookouts,
  saveWatches,
  seriesInPartition,
  watchedSeries,
} from '#storage';
import { giveWay } from './give-way.js';
import {
  dropRejected,
  evenShare,
  idleTurn,
  loadUpstream,
  recall,
  wakingShare,
  warmUp,
} from './history.js';
import { closeOrphans, resumeAlerts } from './open-alerts.js';
import { CROWDED, type Post, Roster, type Saved, keyOf } from './roster.js';
import { type PostTurn, arrivedIn, routeEntry } from './routing.js';
import { type Rulebook, editedAt } from './rulebook.js';
import { fetchShared } from './shared-fetch.js';
import { Timers } from './timers.js';
import { type Call, callsFor, overdue, quietSince, wake, widenFor } from './waking.js';

const READINGS_PER_READ = 50_000;
/** A watch that changed no alert is saved only this often. After a crash, the log brings it up to date. */
const CHECKPOINT_MS = 20 * SECOND;
const CHECKPOINT_MS_PER_MEMBER = 10;
const CHECKPOINT_MS_PER_LOOKOUT = 4;
const PROGRESS_MS = 400;
const ROLL_CALL_MS = 400;

export class LeaseLost extends Error {}

/** Evaluates one leased partition. After any error, discard it: a new one resumes from Postgres. */
export class PartitionEvaluator {
  private readonly decoder = new EntryDecoder();
  private rulebook: Rulebook | undefined;
  private roster = new Roster([]);
  /** The last entry evaluated, and the last that Postgres knows to be. */
  private seen: number;
  private reported = -1;
  private readonly unsaved = new Set<Post>();
  /** Watches that must be saved with the alert changes that they made. */
  private readonly changed = new Set<Post>();
  private alerts: AlertChange[] = [];
  private obsolete: Saved[] = [];
  private readonly timers = new Timers();
  /** The earliest that a sleeping watch can have a silence to report. */
  private rollCallAt = 0;
  private checkpointAt = Date.now();
  private committedAt = 0;
  /** How many readings it has evaluated. */
  readings = 0;

  constructor(
    private readonly db: Database,
    readonly lease: Lease,
    private readonly room = CROWDED,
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
    const isCheckpoint = Date.now() - this.checkpointAt > this.checkpointMs;
    if (isCheckpoint) this.lull(head.nowMs);
    await this.commit(isCheckpoint);
    return isBehind;
  }

  /** It differs by partition, as readings would wait long for all to be saved at once. */
  private get checkpointMs(): number {
    const { members, lookouts } = this.roster;
    const forSize = CHECKPOINT_MS_PER_MEMBER * members + CHECKPOINT_MS_PER_LOOKOUT * lookouts.size;
    return CHECKPOINT_MS + forSize + this.lease.partition * SECOND;
  }

  /** A checkpoint must follow, as the lookouts then answer for these watches. */
  lull(nowMs: number): void {
    for (const post of this.roster.lull(nowMs)) {
      this.unsaved.add(post);
      this.timers.set(post);
      this.rollCallAt = 0;
    }
  }

  /** Saves the watches, alerts, outbox rows and cursor together, if the lease is still ours. */
  async commit(isCheckpoint: boolean): Promise<void> {
    const { lookouts } = this.roster;
    const savesLookouts = isCheckpoint && lookouts.hasChanged;
    const posts = [...(isCheckpoint ? this.unsaved : this.changed)];
    const hasProgress = isCheckpoint
      ? this.seen > this.lease.seq
      : this.seen > this.reported && Date.now() - this.committedAt > PROGRESS_MS;
    if (isCheckpoint) this.checkpointAt = Date.now();
    const hasRows = savesLookouts || posts.length + this.alerts.length + this.obsolete.length > 0;
    if (!hasRows && !hasProgress) return;

    const { partition } = this.lease;
    for (const post of posts) this.unsaved.delete(post);
    if (savesLookouts) lookouts.hasChanged = false;
    if (this.unsaved.size === 0 && !lookouts.hasChanged) this.lease.seq = this.seen;
    const save = async (tx: Sql) => {
      if (!(await advanceCursor(tx, this.lease, this.seen))) throw new LeaseLost();
      await deleteWatches(tx, partition, this.obsolete);
      await saveWatches(tx, partition, posts, WATCH_STATE_VERSION);
      if (savesLookouts) await saveLookouts(tx, partition, lookouts.bytes, WATCH_STATE_VERSION);
      await saveAlerts(tx, this.alerts);
    };
    await (hasRows ? this.db.transaction(save) : save(this.db));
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
    const entries = await fetchShared(db, { ...range, partition: this.lease.partition });
    // They are gone only if a newer owner has passed them.
    if (entries.length === 0) throw new LeaseLost();
    for (const [i, stored] of entries.entries()) {
      const { seq, receivedAt, backfill } = stored;
      if (receivedAt >= untilMs) return false;
      const readings = this.decoder.decode(stored);
      if (!roster.knows(readings.ids)) await this.meet(entries.slice(i));
      await this.evaluate({ seq, receivedAt, backfill, readings }, rulebook);
    }
    return this.seen < lastSeq;
  }

  /** Each addition to a source remakes its watches, so this takes in all of a helping's new series at once. */
  private async meet(entries: StoredEntry[]): Promise<void> {
    const { roster } = this;
    const ids = entries.flatMap(({ series_ids }) => decodeSeriesIds(series_ids));
    const unknown = new Set(ids.filter((id) => !roster.series.has(id)));
    const series = await watchedSeries(this.db, [...unknown]);
    if (roster.add(series, entries[entries.length - 1].receivedAt)) this.checkpointAt = 0;
  }

  private async adopt(rulebook: Rulebook, nowMs: number): Promise<void> {
    const { db, lease, roster: last } = this;
    const saved = this.rulebook
      ? [...last.posts, ...last.dormant.values()]
      : await loadWatches<WatchState>(db, lease.partition, WATCH_STATE_VERSION);
    const lookouts = this.rulebook
      ? last.lookouts.bytes
      : await loadLookouts(db, lease.partition, WATCH_STATE_VERSION);
    const before = new Map(saved.map((watch) => [keyOf(watch), watch]));
    const unsaved = new Set<unknown>(this.unsaved);
    const roster = new Roster(rulebook.rules, saved, lookouts, this.room);
    roster.lookouts.hasChanged = last.lookouts.hasChanged;
    if (rulebook.rules.length > 0) roster.add(await seriesInPartition(db, lease.partition), nowMs);
    Object.assign(this, { rulebook, roster, obsolete: roster.takeObsolete(), rollCallAt: 0 });
    this.unsaved.clear();
    this.timers.clear();

    const open = await openAlerts(db, lease.partition);
    resumeAlerts(
      open,
      roster,
      saved.filter(({ state, isAsleep }) => !state && !isAsleep),
      nowMs,
    );
    await this.expect([...roster.posts], nowMs, (_, { live }) => (live ? nowMs : undefined));
    for (const post of roster.posts) {
      const old = before.get(keyOf(post));
      // An edit or a deletion can close a watch's alerts, and must be saved with them.
      const isEdited =
        old &&
        (old.state?.digest !== post.state.digest ||
          old.state.members.size > post.state.members.size);
      if (isEdited) this.changed.add(post);
      if (isEdited || unsaved.has(old)) this.unsaved.add(post);
      this.timers.set(post);
    }
    this.alerts = this.alerts.concat(closeOrphans(open, roster, this.alerts, nowMs));
    await this.commit(false);
  }

  /** Starts the silence rules among these counting, for each series from the time given. */
  private async expect(
    posts: Post[],
    nowMs: number,
    sinceOf: (post: Post, series: WatchedSeries) => number | undefined,
  ): Promise<void> {
    const silent = posts.filter(({ rule }) => rule.body.when.silent);
    await warmUp(this.db, silent.map(idleTurn), nowMs, evenShare(Infinity));
    for (const post of silent) {
      post.watch.expect(({ id }) => sinceOf(post, this.roster.series.get(id)!));
      this.retire(post, nowMs);
    }
  }

  private async wake(calls: Call[], nowMs: number): Promise<void> {
    const { db, roster } = this;
    const posts = await wake(db, roster, calls, this.seen);
    await this.expect(posts, nowMs, ({ rule }, series) => quietSince(roster, rule, series));
    for (const post of posts) post.stirredAt = roster.maySleep(post.rule) ? nowMs : 0;
  }

  private retire(post: Post, nowMs: number): void {
    this.record(
      post,
      post.watch.retire(({ id }) => this.roster.series.get(id)!.retiredAt, nowMs),
    );
  }

  private async evaluate(entry: LogEntry, { linked }: Rulebook): Promise<void> {
    const { db, roster } = this;
    const { seq, receivedAt } = entry;
    const arrived = arrivedIn(roster, entry);
    if (entry.backfill)
      for (const series of await watchedSeries(db, entry.readings.ids)) roster.noteImport(series);
    else {
      await recall(db, roster, arrived);
      const sightings = roster.lookouts.look(arrived, receivedAt);
      widenFor(roster, sightings, seq);
      await this.wake(callsFor(roster, sightings), receivedAt);
    }
    const turns = await this.prepare(entry, arrived);
    roster.lookouts.note(arrived, receivedAt);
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
    this.seen = seq;
    this.readings += arrived.t.length;
    await giveWay();
  }

  /** The turns of the watches that have yet to take the entry, warmed up. */
  private async prepare(entry: LogEntry, arrived: Arrived): Promise<PostTurn[]> {
    const { db, roster } = this;
    const turns = routeEntry(roster, entry, arrived, entry.seq <= this.lease.seenSeq, this.unsaved);
    const cold = turns.filter(({ watch }) => watch.state.isCold);
    if (cold.length === 0) return turns;
    await warmUp(
      db,
      cold,
      entry.receivedAt,
      roster.isCrowded ? wakingShare(cold) : evenShare(roster.demand),
    );
    const tooNarrow = cold.filter(({ watch }) => watch.missesSiblings);
    if (tooNarrow.length === 0) return turns;
    for (const { post } of tooNarrow) roster.widen(Object.assign(post, { seq: this.seen }));
    return [
      ...turns.filter(({ post, watch }) => post.watch === watch),
      ...(await this.prepare(entry, arrived)),
    ];
  }

  private async fireTimers(head: Head, { linked }: Rulebook): Promise<void> {
    const { nowMs, upSinceMs, outages } = head;
    if (upSinceMs !== null && nowMs >= this.rollCallAt) {
      const { calls, nextAt } = overdue(this.roster, nowMs, outages);
      this.rollCallAt = Math.max(nextAt, nowMs + ROLL_CALL_MS);
      await this.wake(calls, nowMs);
    }
    for (const [post, changes] of await this.timers.fire(this.db, head, linked))
      this.record(post, changes);
  }

  private record(post: Post, changes: Change[]): void {
    this.unsaved.add(post);
    this.timers.set(post);
    for (const { series, episode, announce } of changes) {
      this.changed.add(post);
      post.stirredAt = Date.now();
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
}
