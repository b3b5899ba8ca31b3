import {
  type Guard,
  Lookouts,
  RESTLESS,
  Watch,
  type WatchState,
  guardOf,
  isPlain,
  isRestless,
  mayLearnSiblings,
} from '#alerting';
import { MINUTE, selects } from '#domain';
import type { SavedWatch, WatchKey, WatchedSeries } from '#storage';
import type { LiveRule } from './rulebook.js';

/** Without a state if it is asleep, or if that could not be read. */
export type Saved = SavedWatch<WatchState | undefined>;

/** A watch that is awake, with what it takes to save it. */
export interface Post extends SavedWatch<WatchState> {
  rule: LiveRule;
  watch: Watch;
  /** When it last had cause to be awake. */
  stirredAt: number;
}

export interface Source {
  name: string;
  series: WatchedSeries[];
  /** Each rule that selects any of the series is in one or the other. */
  posts: Post[];
  sleepers: LiveRule[];
  /** About how many members its watches would have, were all awake. */
  demand: number;
}

/** Past this many members in a partition, quiet watches sleep, and lookouts stand in for them. */
export const CROWDED = 3000;
/** Those of plain rules lose nothing by it, and sleep past this share of that. */
const BUSY_SHARE = 0.1;
const STAY_AWAKE_MS = 10 * MINUTE;

export const keyOf = ({ ruleId, source }: WatchKey) => `${ruleId} ${source}`;

/**
 * A partition's series, and a watch for each rule on each source where it selects any. Every watch
 * starts asleep. Where there is room, its first reading wakes it for good.
 */
export class Roster {
  readonly series = new Map<number, WatchedSeries>();
  readonly sources = new Map<string, Source>();
  readonly posts = new Set<Post>();
  readonly lookouts: Lookouts;
  /** By series id, the posts that follow it. */
  readonly followers = new Map<number, Post[]>();
  /** The series that have been imported or deleted, so that some of their writes are not to be judged. */
  readonly revised = new Set<number>();
  /** The sleepers that have a state in storage, by key. */
  readonly dormant = new Map<string, Saved>();
  /** Members of the watches that are awake, and of all if all were. */
  members = 0;
  demand = 0;
  private readonly saved: Map<string, Saved>;

  constructor(
    readonly rules: LiveRule[],
    saved: Saved[] = [],
    lookouts?: Uint8Array,
    private readonly room = CROWDED,
  ) {
    this.saved = new Map(saved.map((watch) => [keyOf(watch), watch]));
    this.lookouts = new Lookouts(lookouts);
  }

  get isCrowded(): boolean {
    return this.demand > this.room;
  }

  get isBusy(): boolean {
    return this.demand > BUSY_SHARE * this.room;
  }

  /** So many are awake at once that they might fill the memory. */
  get isStormy(): boolean {
    return this.isCrowded && this.members > BUSY_SHARE * this.room;
  }

  maySleep({ body }: LiveRule): boolean {
    return this.isCrowded || (this.isBusy && isPlain(body));
  }

  knows(ids: number[]): boolean {
    return this.lookouts.without(ids).every((id) => this.series.has(id));
  }

  sourceOf(seriesId: number): Source {
    return this.sources.get(this.series.get(seriesId)!.source)!;
  }

  /** Saved watches that no rule calls for any more. A deleted series that comes back starts afresh. */
  takeObsolete(): Saved[] {
    const obsolete = [...this.saved.values()];
    this.saved.clear();
    this.lookouts.dropSaved();
    return obsolete;
  }

  /** A watch whose source gains a series is made anew, keeping its state. Returns whether more may now sleep. */
  add(added: WatchedSeries[], nowMs: number): boolean {
    const { isBusy, isCrowded } = this;
    const grown = new Set<Source>();
    for (const series of added) {
      const name = series.source;
      if (!this.sources.has(name))
        this.sources.set(name, { name, series: [], posts: [], sleepers: [], demand: 0 });
      const source = this.sources.get(name)!;
      series.source = source.name;
      source.series.push(series);
      grown.add(source);
      this.series.set(series.id, series);
      if (series.importedAt !== null || series.deletedAt !== null) this.revised.add(series.id);
    }
    for (const source of grown) this.enrol(source, nowMs);
    const isFuller = this.isBusy !== isBusy || this.isCrowded !== isCrowded;
    for (const source of isFuller ? this.sources.values() : grown) this.guard(source);
    return isFuller;
  }

  /** Takes in what an import has changed of a series. */
  noteImport(series: WatchedSeries): void {
    Object.assign(this.series.get(series.id)!, series);
    this.revised.add(series.id);
    this.lookouts.outdate(series.id);
  }

  /** What would wake the rule's watch, if the rule selects the series. */
  guardOf(rule: LiveRule, series: WatchedSeries): Guard | undefined {
    if (!selects(rule.body.select, series)) return undefined;
    const guard = guardOf(rule.knowledge, series);
    return this.maySleep(rule) ? guard : { ...guard, low: RESTLESS.low, high: RESTLESS.high };
  }

  /** Whether the rule must judge every reading of one of the source's series. */
  isRestless(rule: LiveRule, source: Source): boolean {
    return source.series.some((series) => {
      const guard = this.guardOf(rule, series);
      return guard && isRestless(guard);
    });
  }

  /** `saved` has the entry that it is up to, and any state that it fell asleep with. */
  wake(
    rule: LiveRule,
    source: Source,
    saved: Pick<Saved, 'seq' | 'state'>,
    isNarrow: boolean,
  ): Post {
    source.sleepers = source.sleepers.filter((one) => one !== rule);
    const post = this.station(rule, source, saved, isNarrow);
    this.dormant.delete(keyOf(post));
    this.brief(post);
    this.guard(source);
    return post;
  }

  /** Makes a narrow watch follow its siblings. It is then cold, and learns their past from storage. */
  widen(post: Post): void {
    this.brief(this.station(post.rule, this.sources.get(post.source)!, post, false));
  }

  /** Puts the quiet watches to sleep, and returns them to be saved together with the lookouts. */
  lull(nowMs: number): Post[] {
    if (!this.isBusy) return [];
    return [...this.posts].filter((post) => {
      const { rule, ruleId, seq, watch } = post;
      const source = this.sources.get(post.source)!;
      if (nowMs - post.stirredAt < STAY_AWAKE_MS || this.isRestless(rule, source)) return false;
      const state = watch.asleep();
      if (!state) return false;
      this.dismiss(post, source);
      source.sleepers.push(rule);
      this.guard(source);
      this.dormant.set(keyOf(post), {
        ruleId,
        source: source.name,
        seq,
        isAsleep: true,
        state: undefined,
      });
      return Object.assign(post, { state, isAsleep: true });
    });
  }

  private enrol(source: Source, nowMs: number): void {
    this.demand -= source.demand;
    source.demand = 0;
    source.sleepers = [];
    for (const rule of this.rules) {
      let selected = 0;
      for (const series of source.series) if (selects(rule.body.select, series)) selected++;
      if (selected === 0) continue;
      source.demand += mayLearnSiblings(rule.body, source.series) ? source.series.length : selected;
      const saved = source.posts.find((post) => post.rule === rule) ?? this.takeSaved(rule, source);
      const staysNarrow =
        selected === 1 && saved?.state?.digest === rule.knowledge.digest && saved.state.isNarrow;
      if (saved && !saved.isAsleep) this.station(rule, source, saved, staysNarrow);
      else source.sleepers.push(rule);
    }
    this.demand += source.demand;
    if (source.demand === 0) return;
    for (const { id, trimmedAt, deletedAt } of source.series)
      this.lookouts.post(id, nowMs, trimmedAt ?? 0, deletedAt ?? 0);
  }

  private takeSaved({ id }: LiveRule, { name }: Source): Saved | undefined {
    if (this.saved.size === 0) return undefined;
    const key = keyOf({ ruleId: id, source: name });
    const saved = this.saved.get(key);
    this.saved.delete(key);
    if (saved?.isAsleep) this.dormant.set(key, saved);
    return saved;
  }

  private guard(source: Source): void {
    if (source.demand === 0) return;
    for (const series of source.series) {
      const guards: Guard[] = [];
      const sentinels: number[] = [];
      for (const rule of this.rules) {
        const guard = this.guardOf(rule, series);
        if (!guard) continue;
        sentinels.push(...guard.sentinels);
        if (source.sleepers.includes(rule)) guards.push(guard);
      }
      this.lookouts.of(series.id).guard(guards, sentinels);
    }
  }

  private brief({ watch }: Post): void {
    watch.catchUp(({ id }) => this.lookouts.of(id).brief());
  }

  private station(
    rule: LiveRule,
    source: Source,
    { seq, state }: Pick<Saved, 'seq' | 'state'>,
    isNarrow = false,
  ): Post {
    const watch = new Watch(rule.knowledge, source.series, state, isNarrow);
    watch.noteRevisions(({ id }) => {
      const { trimmedAt, reviewedAt } = this.series.get(id)!;
      return Math.max(trimmedAt ?? 0, watch.skipsRejected ? reviewedAt : 0);
    });
    const existing = source.posts.find((post) => post.rule === rule);
    if (existing) this.dismiss(existing, source);
    const made = {
      ruleId: rule.id,
      source: source.name,
      seq,
      isAsleep: false,
      state: watch.state,
      rule,
      watch,
    };
    const post: Post = existing ? Object.assign(existing, made) : { ...made, stirredAt: 0 };
    this.posts.add(post);
    source.posts.push(post);
    for (const { series } of watch.members)
      this.followers.set(series.id, [...(this.followers.get(series.id) ?? []), post]);
    this.members += watch.members.length;
    return post;
  }

  private dismiss(post: Post, source: Source): void {
    this.posts.delete(post);
    source.posts = source.posts.filter((one) => one !== post);
    for (const { series } of post.watch.members) {
      const others = this.followers.get(series.id)!.filter((one) => one !== post);
      if (others.length > 0) this.followers.set(series.id, others);
      else this.followers.delete(series.id);
    }
    this.members -= post.watch.members.length;
  }
}
