import { Watch, type WatchState } from '#alerting';
import { MINUTE, selects } from '#domain';
import type { SavedWatch, WatchedSeries } from '#storage';
import type { LiveRule } from './rulebook.js';

/** Without a state if that could not be read. */
export type Saved = SavedWatch<WatchState | undefined>;

/** A watch, with what it takes to save it. */
export interface Post extends SavedWatch<WatchState> {
  rule: LiveRule;
  watch: Watch;
  /** When it last had a reading that might breach. */
  roused?: number;
}

/**
 * A watch remembers every sibling that it may learn from, so many rules on many sources would fill
 * the memory. Past this many members in a partition, quiet watches doze.
 */
const CROWDED = 3000;
const STAY_AWAKE_MS = 10 * MINUTE;

export const keyOf = (ruleId: number, source: string) => `${ruleId} ${source}`;

/** A partition's series, and a watch for each rule on each source where it selects any. */
export class Roster {
  readonly series = new Map<number, WatchedSeries>();
  private readonly sources = new Map<string, WatchedSeries[]>();
  private readonly posts = new Map<string, Post>();
  private readonly bySeries = new Map<number, Post[]>();
  private readonly saved: Map<string, Saved>;
  /** Members of all watches together. */
  members = 0;

  constructor(
    private readonly rules: LiveRule[],
    saved: Saved[],
  ) {
    this.saved = new Map(saved.map((watch) => [keyOf(watch.ruleId, watch.source), watch]));
  }

  get all(): Post[] {
    return [...this.posts.values()];
  }

  /** Saved watches that no rule calls for any more. A deleted series that comes back starts afresh. */
  takeObsolete(): Saved[] {
    const obsolete = [...this.saved.values()];
    this.saved.clear();
    return obsolete;
  }

  following(seriesId: number): Post[] {
    return this.bySeries.get(seriesId) ?? [];
  }

  /** A watch whose source gains a series is made anew, keeping its state. */
  add(added: WatchedSeries[]): void {
    for (const series of added) {
      this.series.set(series.id, series);
      if (!this.sources.get(series.source)?.push(series)) this.sources.set(series.source, [series]);
    }
    for (const source of new Set(added.map((series) => series.source))) {
      const siblings = this.sources.get(source)!;
      for (const rule of this.rules) {
        if (siblings.some((series) => selects(rule.body.select, series)))
          this.station(rule, source);
      }
    }
  }

  /** Makes the watch follow its siblings again. It is then cold, and learns their past from storage. */
  rouse(post: Post): void {
    post.roused = Date.now();
    if (post.state.isDozing) this.station(post.rule, post.source, false);
  }

  lull(): void {
    for (const { rule, source, state, watch, roused = 0 } of this.posts.values()) {
      if (this.members <= CROWDED) return;
      if (state.isDozing || Date.now() - roused < STAY_AWAKE_MS) continue;
      if (watch.openEpisodes().length === 0) this.station(rule, source, true);
    }
  }

  private station(rule: LiveRule, source: string, dozes?: boolean): void {
    const key = keyOf(rule.id, source);
    const existing = this.posts.get(key);
    const { state, seq = 0 } = existing ?? this.saved.get(key) ?? {};
    this.saved.delete(key);
    const isDozing = dozes ?? state?.isDozing ?? this.members > CROWDED;
    const watch = new Watch(rule.knowledge, this.sources.get(source)!, state, isDozing);
    watch.noteRevisions(({ id }) => {
      const { trimmedAt, reviewedAt } = this.series.get(id)!;
      return Math.max(trimmedAt ?? 0, watch.skipsRejected ? reviewedAt : 0);
    });

    const before = existing?.watch.members ?? [];
    for (const { series } of before)
      this.bySeries.set(
        series.id,
        this.following(series.id).filter((post) => post !== existing),
      );
    const post = Object.assign(existing ?? {}, {
      ruleId: rule.id,
      source,
      seq,
      state: watch.state,
      rule,
      watch,
    });
    this.posts.set(key, post);
    for (const { series } of watch.members)
      this.bySeries.set(series.id, [...this.following(series.id), post]);
    this.members += watch.members.length - before.length;
  }
}
