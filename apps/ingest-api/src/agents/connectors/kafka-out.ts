// Publishes the write log from a cursor of its own. The log keeps what is unpublished, and packing goes on.
import { setTimeout as sleep } from 'node:timers/promises';
import { type ConnectorOf, SECOND, type Series, selects } from '#domain';
import { kafkaTopicNames } from '#formats';
import {
  type LogEntry,
  type PublisherCursor,
  claimTopic,
  cursorsBehind,
  markPublished,
  readLog,
  readingsAt,
  seriesByIds,
} from '#storage';
import { type OutgoingRecord, type Producer, createProducer } from './kafka-client.js';
import type { Link, Session } from './link.js';

const POLL_MS = 250;
const CHECK_MS = 5 * SECOND;
const READINGS_PER_TURN = 20_000;
/** At three bytes a character, a request still stays under a broker's default limit of 1 MB. */
const CHARACTERS_PER_SEND = 300_000;
const RECORD_OVERHEAD = 30;
const REMEMBERED_CHARACTERS = 20_000_000;

/** A series' topic and key, and its JSON on either side of the time and value. */
interface Outlet {
  topic: string;
  key: string;
  head: string;
  tail: string;
}

class Publisher {
  /** Null for a series that is not selected. */
  private readonly outlets = new Map<number, Outlet | null>();
  private readonly topics = new Map<string, string>();
  private remembered = 0;

  constructor(
    private readonly settings: ConnectorOf<'kafka-out'>,
    private readonly link: Link,
  ) {}

  /** Publishes a helping of one partition. A failure leaves the cursor, so the helping is sent again. */
  async publish(producer: Producer, { partition, seq }: PublisherCursor): Promise<void> {
    const { db, id, signal } = this.link;
    const entries = await readLog(db, partition, { afterSeq: seq, readings: READINGS_PER_TURN });
    if (entries.length === 0) return;
    await this.learnSeries(entries);
    let stored = 0;
    for (const byTopic of this.requests(entries)) {
      signal.throwIfAborted();
      await producer.send(byTopic);
      for (const records of byTopic.values()) stored += records.length;
    }
    await markPublished(db, id, { partition, seq: entries.at(-1)!.seq });
    this.link.report({ stored });
  }

  private *requests(entries: LogEntry[]): Generator<Map<string, OutgoingRecord[]>> {
    let byTopic = new Map<string, OutgoingRecord[]>();
    let size = 0;
    for (const { readings } of entries) {
      for (const [s, seriesId] of readings.ids.entries()) {
        const outlet = this.outlets.get(seriesId);
        if (!outlet) continue;
        const { topic, key, head, tail } = outlet;
        const { t, v } = readingsAt(readings, s);
        for (let i = 0; i < t.length; i++) {
          const value = `${head}${t[i]},"value":${v[i]}${tail}`;
          if (!byTopic.has(topic)) byTopic.set(topic, []);
          byTopic.get(topic)!.push({ key, value });
          if ((size += value.length + RECORD_OVERHEAD) < CHARACTERS_PER_SEND) continue;
          yield byTopic;
          [byTopic, size] = [new Map(), 0];
        }
      }
    }
    if (size > 0) yield byTopic;
  }

  private async learnSeries(entries: LogEntry[]): Promise<void> {
    if (this.remembered > REMEMBERED_CHARACTERS) {
      this.outlets.clear();
      this.topics.clear();
      this.remembered = 0;
    }
    const unknown = entries.flatMap(({ readings }) =>
      readings.ids.filter((id) => !this.outlets.has(id)),
    );
    if (unknown.length === 0) return;
    for (const series of await seriesByIds(this.link.db, [...new Set(unknown)])) {
      const outlet = selects(this.settings.select ?? {}, series)
        ? await this.outletOf(series)
        : null;
      this.outlets.set(series.id, outlet);
      this.remembered += RECORD_OVERHEAD + (outlet ? outlet.head.length + outlet.tail.length : 0);
    }
  }

  private async outletOf({ id, metric, tags }: Series): Promise<Outlet> {
    const { prefix = '' } = this.settings;
    if (!this.topics.has(metric))
      this.topics.set(
        metric,
        await claimTopic(this.link.db, prefix, metric, kafkaTopicNames(prefix, metric)),
      );
    return {
      topic: this.topics.get(metric)!,
      key: String(id),
      head: `{"metric":${JSON.stringify(metric)},"timestamp":`,
      tail: `,"tags":${JSON.stringify(tags)}}`,
    };
  }
}

export function kafkaOutSession(settings: ConnectorOf<'kafka-out'>, link: Link): Session {
  const publisher = new Publisher(settings, link);
  return async () => {
    const producer = createProducer(settings, link.installation);
    try {
      for (let checkedAt = 0; !link.signal.aborted;) {
        if (Date.now() - checkedAt > CHECK_MS) {
          await producer.check();
          checkedAt = Date.now();
          link.onConnected();
        }
        const behind = await cursorsBehind(link.db, link.id, link.owner);
        for (const cursor of behind) await publisher.publish(producer, cursor);
        if (behind.length === 0) await sleep(POLL_MS);
      }
    } finally {
      await producer.close();
    }
  };
}
