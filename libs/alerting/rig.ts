// Test rig: one source under one rule, driven as the live evaluator drives it.
import { deserialize, serialize } from 'node:v8';
import { seededRandom } from '#algorithms';
import {
  type Episode,
  MINUTE,
  type Readings,
  type Series,
  type SeriesRange,
  allocateReadings,
  firstAtOrAfter,
  mergeReadings,
  ruleRequestSchema,
  sliceReadings,
} from '#domain';
import {
  type Change,
  Knowledge,
  type Part,
  Watch,
  type WatchState,
  upstreamRange,
} from './src/index.js';

/** Values by metric, one cadence apart. NaN is a reading that was not taken. */
export type Columns = Record<string, number[]>;

export const flat = (count: number, value: number) => Array.from({ length: count }, () => value);

export function noisy(count: number, level: number, spread = level / 20): number[] {
  const random = seededRandom(`${count} ${level}`);
  return flat(count, level).map((v) => Number((v + spread * (2 * random() - 1)).toPrecision(5)));
}

/** `count` even steps, from just after `from` up to `to`. */
export const ramp = (count: number, from: number, to: number) =>
  flat(count, 0).map((_, i) => from + ((to - from) * (i + 1)) / count);

export const repeat = (times: number, values: number[]) => flat(times, 0).flatMap(() => values);

export const seriesOf = (metric: string, id: number, tags = {}): Series => ({
  id,
  metric,
  tags,
  source: JSON.stringify(tags),
  partition: 0,
});

export function readingsOf(values: number[], from: number, cadence: number): Readings {
  const taken = [...values.keys()].filter((i) => !Number.isNaN(values[i]));
  return {
    t: Float64Array.from(taken, (i) => from + i * cadence),
    v: Float64Array.from(taken, (i) => values[i]),
  };
}

export const knowledgeOf = (rule: object) =>
  new Knowledge(
    ruleRequestSchema.parse({
      name: 'test',
      select: { metric: 'turbidity' },
      when: { above: 25 },
      ...rule,
    }),
  );

/** The rule defaults to turbidity above 25. Times in `sent` count cadences from the last `mark`. */
export class Site {
  readonly changes: Change[] = [];
  readonly cadence: number;
  /** Our clock, and the time of the next reading. */
  now: number;
  next: number;
  upSince = -Infinity;
  outages: { from: number; to: number }[] = [];
  watch: Watch;
  private origin: number;
  private knowledge: Knowledge;
  private readonly tags: object;
  private readonly series: Series[] = [];
  private readonly stored = new Map<number, Readings>();
  private upstream?: { series: Series; travelMs: number };

  constructor(
    rule: object = {},
    { cadence = 15 * MINUTE, start = Date.UTC(2024, 5, 1), tags = {} } = {},
  ) {
    this.cadence = cadence;
    this.tags = tags;
    this.now = this.next = this.origin = start;
    this.knowledge = knowledgeOf(rule);
    this.watch = new Watch(this.knowledge, []);
  }

  /** Everything announced, such as `turbidity firing confirmed @3`. */
  readonly sent: string[] = [];

  /** Each episode as it last stood. */
  get episodes(): Episode[] {
    const byKey = this.changes.map(({ series, episode }) => {
      return [`${series.id} ${episode.startedAt} ${episode.check}`, episode] as const;
    });
    return [...new Map(byKey).values()];
  }

  get verdicts(): (string | null)[] {
    return this.episodes.map(({ verdict }) => verdict);
  }

  get reasons(): string[] {
    return this.episodes.at(-1)!.reasons;
  }

  mark(): this {
    this.origin = this.next;
    return this;
  }

  /** Streams these readings, and counts time from their end. */
  after(columns: Columns): this {
    return this.stream(columns).mark();
  }

  /** Each timestamp arrives promptly, in one request or in one for each metric. */
  stream(columns: Columns, { separately = false } = {}): this {
    const length = Math.max(...Object.values(columns).map((values) => values.length));
    for (let i = 0; i < length; i++) {
      const row = Object.entries(columns).map(([metric, v]) => [metric, v.slice(i, i + 1)]);
      this.upload(Object.fromEntries(row), { separately });
    }
    return this;
  }

  /** The readings arrive together, when the last is taken. */
  upload(columns: Columns, { separately = false } = {}): this {
    const from = this.next;
    this.next += Math.max(...Object.values(columns).map(({ length }) => length)) * this.cadence;
    this.wait(Math.max(this.next - this.cadence - this.now, 0));
    const requests = separately ? Object.entries(columns).map(([m, v]) => ({ [m]: v })) : [columns];
    for (const request of requests) this.write(request, from);
    return this;
  }

  /** One request now, whatever its timestamps. */
  write(columns: Columns, from: number): this {
    const arrived = this.store(columns, from);
    const { watch, now } = this;
    const parts = watch.admit(arrived, now);
    if (parts.length === 0) return this;
    if (watch.state.isCold) this.warm(parts);
    this.loadUpstream(watch.breachSpans(parts));
    return this.record(watch.receive(parts, now));
  }

  warm(parts: Part[] = []): void {
    this.watch.warm(this.watch.historyBefore(parts, this.now).map((range) => this.read(range)));
  }

  import(columns: Columns): this {
    this.store(columns, this.next);
    this.next += Math.max(...Object.values(columns).map(({ length }) => length)) * this.cadence;
    this.watch.state.isCold = true;
    return this.mark();
  }

  /** Runs the clock. Readings are still timed as if it had not run. */
  wait(ms: number): this {
    const until = this.now + ms;
    for (let at; (at = this.watch.deadline(this.upSince, this.outages)) < until;) {
      this.now = Math.max(this.now, at);
      this.loadUpstream(this.watch.breachSpans([]));
      this.record(this.watch.tick(this.now, this.upSince, this.outages));
    }
    this.now = until;
    return this;
  }

  /** No readings are taken for this many cadences. */
  skip(count: number): this {
    this.next += count * this.cadence;
    return this.wait(Math.max(this.next - this.cadence - this.now, 0));
  }

  /** We are down for this many cadences, and their readings are lost. */
  outage(count: number): this {
    this.next += count * this.cadence;
    this.outages.push({ from: this.now, to: this.next - this.cadence });
    this.upSince = this.now = this.next - this.cadence;
    return this.restart();
  }

  /** Saves and restores the watch, under a changed rule if one is given. */
  restart(rule?: object): this {
    if (rule) this.knowledge = knowledgeOf(rule);
    const saved = deserialize(serialize(this.watch.state)) as WatchState;
    this.watch = new Watch(this.knowledge, this.series, saved);
    return this;
  }

  /** Gives the station upstream these readings, starting at `from`. */
  link(travelMs: number, values: number[], from: number): this {
    const series = seriesOf('turbidity', -1, { station: 'upper' });
    this.stored.set(series.id, readingsOf(values, from, this.cadence));
    this.upstream = { series, travelMs };
    return this;
  }

  record(changes: Change[]): this {
    for (const change of changes) {
      this.changes.push(change);
      if (!change.announce) continue;
      const { state, check, verified, late } = change.episode;
      const kind = check ?? (state === 'resolved' ? '' : verified ? 'confirmed' : 'unconfirmed');
      const at = Number(((this.now - this.origin) / this.cadence).toFixed(2));
      const words = [change.series.metric, state, kind, late && 'late', `@${at}`];
      this.sent.push(words.filter(Boolean).join(' '));
    }
    return this;
  }

  private store(columns: Columns, from: number): [number, Readings][] {
    return Object.entries(columns).flatMap(([metric, values]) => {
      const readings = readingsOf(values, from, this.cadence);
      if (readings.t.length === 0) return [];
      let id = this.series.findIndex((series) => series.metric === metric);
      if (id < 0) {
        id = this.series.push(seriesOf(metric, this.series.length, this.tags)) - 1;
        this.watch = new Watch(this.knowledge, this.series, this.watch.state);
      }
      this.stored.set(id, mergeReadings(this.stored.get(id) ?? allocateReadings(0), readings));
      return [[id, readings]];
    });
  }

  private read({ series, from, to, history = 0 }: SeriesRange): Readings {
    const all = this.stored.get(series.id)!;
    const start = Math.max(firstAtOrAfter(all.t, from) - history, 0);
    return sliceReadings(all, start, firstAtOrAfter(all.t, to));
  }

  private loadUpstream(spans: ReturnType<Watch['breachSpans']>): void {
    const link = this.upstream;
    if (!link) return;
    for (const [member, { from, to }] of spans)
      member.upstream = [{ ...link, readings: this.read(upstreamRange(link, from, to)) }];
  }
}
