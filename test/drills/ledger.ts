// Load, with a record of what Stillwell has promised: readings acknowledged, and messages owed.
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { compressSync } from 'snappy';
import { expect } from 'vitest';
import { seededRandom } from '#algorithms';
import { HOUR, SECOND } from '#domain';
import { type Api, until } from '../support/api.js';
import type { Received } from '../support/receivers.js';
import { encodeWriteRequest, timeSeries } from '../support/remote-write.js';
import { RISE, calm } from '../support/site.js';
import { SEED, TOKEN } from './system.js';

const LIMIT = 25;
const STATIONS_PER_SENDER = 3;
const STEPS_PER_WRITE = 3;
const PAUSE_MS = 200;
/** Readings start 20 hours ago. At this pace they take over an hour to reach the present. */
const CADENCE_MS = SECOND;
/** Telegraf's. */
const TIMEOUT_MS = 5 * SECOND;
/** Enough to end an alert. */
const CALM_STEPS = 15;

interface Reading {
  tags: { site: string; station: string };
  t: number;
  v: number;
}

const influxLines = (readings: Reading[]) =>
  readings
    .map(({ tags, t, v }) => `turbidity,site=${tags.site},station=${tags.station} value=${v} ${t}`)
    .join('\n');

/** A sender for each protocol, as Telegraf's outputs and Prometheus speak them. */
const PROTOCOLS: Record<string, (readings: Reading[]) => { body: Buffer; encoding: string }> = {
  '/write?precision=ms': (readings) => gzipped(influxLines(readings)),
  '/api/v2/write?precision=ms': (readings) => gzipped(influxLines(readings)),
  '/api/put': (readings) =>
    gzipped(
      JSON.stringify(
        readings.map(({ tags, t, v }) => ({ metric: 'turbidity', tags, timestamp: t, value: v })),
      ),
    ),
  '/api/v1/write': (readings) => {
    const series = readings.map(({ tags, t, v }) =>
      timeSeries({ __name__: 'turbidity', ...tags }, [t, v]),
    );
    return { body: compressSync(encodeWriteRequest(series)), encoding: 'snappy' };
  },
};

const gzipped = (text: string) => ({ body: gzipSync(text), encoding: 'gzip' });

/** Calm spells of random length, and a real event after each. */
function* river(seed: string): Generator<number, never> {
  const random = seededRandom(seed);
  for (;;) {
    yield* calm(CALM_STEPS + Math.floor(random() * 30));
    yield* RISE;
  }
}

/** What a receiver has been told of each episode, with repeats of a message counted once. */
export function noticesIn(requests: Received[]): Map<string, string[]> {
  const bodies = new Map<string, string>();
  const notices = new Map<string, string[]>();
  for (const { headers, raw } of requests) {
    const id = headers['webhook-id'];
    if (bodies.has(id)) {
      expect(raw, `the repeat of message ${id}`).toBe(bodies.get(id));
      continue;
    }
    bodies.set(id, raw);
    for (const { labels, startsAt, annotations } of JSON.parse(raw).alerts) {
      const episode = `${labels.station} ${Date.parse(startsAt)}`;
      notices.set(episode, [...(notices.get(episode) ?? []), annotations.notice]);
    }
  }
  return notices;
}

export class Ledger {
  /** How many writes got each status. 0 is no answer. */
  readonly answers = new Map<number, number>();
  /** Each as its station and first time. */
  readonly episodes: string[] = [];
  readonly rule: object;
  private readonly acknowledged = new Map<string, { t: number[]; v: number[] }>();
  private readonly start = Math.floor((Date.now() - 20 * HOUR) / CADENCE_MS) * CADENCE_MS;
  private senders: Promise<void>[] = [];
  private state: 'sending' | 'ending' | 'abandoned' = 'sending';

  /** A sender that fails moves on to the next of `urls`, as behind a load balancer. */
  constructor(
    readonly site: string,
    private readonly urls: string[],
  ) {
    const select = { metric: 'turbidity', tags: { site } };
    // Events come so fast here that they would otherwise be taken for one that flaps.
    this.rule = { name: site, select, when: { above: LIMIT }, clearFor: '0s' };
  }

  get readings(): number {
    return [...this.acknowledged.values()].reduce((sum, { t }) => sum + t.length, 0);
  }

  begin(): void {
    this.senders = Object.keys(PROTOCOLS).map((path, nth) => this.keepSending(path, nth));
  }

  /** Resolves once every station is calm, and all that was sent has been acknowledged. */
  async end(): Promise<void> {
    this.state = 'ending';
    let hasEnded = false;
    void Promise.all(this.senders).then(() => (hasEnded = true));
    await until('the last writes', () => hasEnded);
  }

  abandon(): void {
    this.state = 'abandoned';
  }

  /** The first episode that is acknowledged from now on. */
  nextEpisode(): Promise<string> {
    const nth = this.episodes.length;
    return until('an event to be acknowledged', () => this.episodes[nth]);
  }

  async expectStored(api: Api): Promise<void> {
    const { series } = await api.get(`readings?metric=turbidity&tag=site=${this.site}`);
    const stored = new Map(series.map(({ tags, t, v }) => [tags.station, { t, v }]));
    expect(stored).toEqual(this.acknowledged);
    // On any other status, some agent drops its data.
    expect([...this.answers.keys()].filter((status) => ![0, 204, 503].includes(status))).toEqual(
      [],
    );
  }

  /** Each episode's start and then its end, or both in one late message, and nothing else. */
  expectTold(requests: Received[]): void {
    const notices = noticesIn(requests);
    expect([...notices.keys()].sort()).toEqual(this.episodes.toSorted());
    const isWhole = (kinds: string[]) => ['firing,resolved', 'late'].includes(kinds.join());
    expect([...notices].filter(([, kinds]) => !isWhole(kinds))).toEqual([]);
  }

  private async keepSending(path: string, nth: number): Promise<void> {
    const stations = Array.from({ length: STATIONS_PER_SENDER }, (_, i) => {
      const tags = { site: this.site, station: `s${nth}-${i}` };
      return { tags, values: river(`${SEED} ${tags.station}`) };
    });
    const route = { turn: nth };
    for (let step = 0, isLast = false; !isLast && this.state !== 'abandoned';) {
      isLast = this.state === 'ending';
      const closing = calm(CALM_STEPS);
      const steps = isLast ? CALM_STEPS : STEPS_PER_WRITE;
      const readings = stations.flatMap(({ tags, values }) =>
        Array.from({ length: steps }, (_, i) => ({
          tags,
          t: this.start + (step + i) * CADENCE_MS,
          v: isLast ? closing[i] : values.next().value,
        })),
      );
      step += steps;
      await this.deliver(path, readings, route);
      await sleep(PAUSE_MS);
    }
  }

  private async deliver(path: string, readings: Reading[], route: { turn: number }) {
    const { body, encoding } = PROTOCOLS[path](readings);
    for (; this.state !== 'abandoned'; route.turn++) {
      const status = await fetch(this.urls[route.turn % this.urls.length] + path, {
        method: 'POST',
        headers: { authorization: `Bearer ${TOKEN}`, 'content-encoding': encoding },
        body,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      })
        .then((response) => response.arrayBuffer().then(() => response.status))
        .catch(() => 0);
      this.answers.set(status, (this.answers.get(status) ?? 0) + 1);
      if (status === 204) return this.record(readings);
      await sleep(PAUSE_MS);
    }
  }

  private record(readings: Reading[]): void {
    for (const { tags, t, v } of readings) {
      const series = this.acknowledged.get(tags.station) ?? { t: [], v: [] };
      this.acknowledged.set(tags.station, series);
      if (v > LIMIT && series.v.at(-1)! <= LIMIT) this.episodes.push(`${tags.station} ${t}`);
      series.t.push(t);
      series.v.push(v);
    }
  }
}
