// Publishes the write log from a cursor of its own. The log keeps what is unpublished, and packing goes on.
import { setTimeout as sleep } from 'node:timers/promises';
import { type ConnectorOf, SECOND, type Series, messageOf, selects } from '#domain';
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

type Request = Map<string, OutgoingRecord[]>;

/** Some entries of one partition, on their way out. */
interface Helping {
  end: PublisherCursor;
  /** The requests that have been made ready, and the source of the rest. */
  unsent: Request[];
  later: Iterator<Request, undefined>;
}

class Publisher {
  /** Null for a series that is not selected. */
  private readonly outlets = new Map<number, Outlet | null>();
  private readonly topics = new Map<string, string>();
  private remembered = 0;
  /** Outlives a connection, so that what Kafka has taken is not sent again with every try. */
  private helping: Helping | undefined;

  constructor(
    private readonly settings: ConnectorOf<'kafka-out'>,
    private readonly link: Link,
  ) {}

  async publish(producer: Producer, { partition, seq }: PublisherCursor): Promise<void> {
    const entries = await readLog(this.link.db, partition, {
      afterSeq: seq,
      readings: READINGS_PER_TURN,
    });
    if (entries.length === 0) return;
    await this.learnSeries(entries);
    const end = { partition, seq: entries.at(-1)!.seq };
    this.helping = { end, unsent: [], later: this.requests(entries) };
    await this.finish(producer);
  }

  /** Sends what is left of the helping, and only then moves the cursor. */
  async finish(producer: Producer): Promise<void> {
    if (!this.helping) return;
    const { db, id, signal } = this.link;
    const { end, unsent, later } = this.helping;
    for (let request; (request = unsent.shift() ?? later.next().value);) {
      signal.throwIfAborted();
      try {
        await producer.send(request);
      } catch (cause) {
        // Kafka does not say which topic it refused. Sent apart, they show it.
        unsent.unshift(...Array.from(request, (one) => new Map([one])));
        if (request.size > 1) throw cause;
        const [topic] = request.keys();
        throw new Error(`Publishing waits for the topic ${topic}: ${messageOf(cause)}`, { cause });
      }
      for (const records of request.values()) this.link.report({ stored: records.length });
    }
    await markPublished(db, id, end);
    this.helping = undefined;
  }

  private *requests(entries: LogEntry[]): Generator<Request, undefined> {
    let byTopic: Request = new Map();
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
          // One that is held up by a topic does not pass for connected.
          await publisher.finish(producer);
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
