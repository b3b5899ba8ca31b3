// All that we need of Kafka, and the only file that knows which client library provides it.
import kafkajs, { type SASLOptions } from 'kafkajs';
import { type ConnectorOf, SECOND } from '#domain';
import { DECOMPRESSORS } from './kafka-codecs.js';
import { tlsOptions } from './link.js';

/** Holds the installation that published a record. */
const ORIGIN_HEADER = 'stillwell-origin';
/** Brief, as the caller starts over after a failure, and can show its cause meanwhile. */
const RETRY = { retries: 3, initialRetryTime: 200, restartOnFailure: () => Promise.resolve(false) };

export interface IncomingRecord {
  value: Buffer | null;
  /** Not positive if the producer gave none. */
  timestamp: number;
  origin: string | undefined;
}

export interface OutgoingRecord {
  /** Records with one key stay in order. */
  key: string;
  value: string;
}

export interface Consumer {
  /** Offsets are committed once `onRecords` has resolved. */
  start(handlers: {
    onJoined(this: void): void;
    onRecords(this: void, topic: string, records: IncomingRecord[]): Promise<void>;
    onFailure(this: void, error: unknown): void;
  }): Promise<void>;
  close(): Promise<void>;
}

export interface Producer {
  /** Rejects unless a broker answers. */
  check(): Promise<void>;
  /** Resolves once every replica in sync has the records. */
  send(byTopic: Map<string, OutgoingRecord[]>): Promise<void>;
  close(): Promise<void>;
}

for (const [name, decompress] of Object.entries(DECOMPRESSORS)) {
  const type = kafkajs.CompressionTypes[name as keyof typeof DECOMPRESSORS];
  kafkajs.CompressionCodecs[type] = () => ({ decompress });
}

function clientFor(settings: ConnectorOf<'kafka-in' | 'kafka-out'>) {
  const { brokers, tls, ca, cert, mechanism = 'plain', username, password = '' } = settings;
  return new kafkajs.Kafka({
    clientId: 'stillwell',
    brokers,
    ssl: tls || ca || cert ? tlsOptions(settings) : false,
    sasl: username ? ({ mechanism, username, password } as SASLOptions) : undefined,
    connectionTimeout: 5 * SECOND,
    logLevel: kafkajs.logLevel.NOTHING,
    retry: RETRY,
  });
}

export function createConsumer(settings: ConnectorOf<'kafka-in'>): Consumer {
  const consumer = clientFor(settings).consumer({
    groupId: settings.group!,
    // After a crash, the next process can join only once the old one's session has ended.
    sessionTimeout: 15 * SECOND,
    maxWaitTimeInMs: SECOND,
    // Counted compressed: this can be 100,000 records, each of which becomes several objects.
    maxBytes: 2 ** 19,
    retry: RETRY,
  });
  return {
    async start({ onJoined, onRecords, onFailure }) {
      consumer.on(consumer.events.GROUP_JOIN, onJoined);
      consumer.on(consumer.events.CRASH, ({ payload }) => onFailure(payload.error));
      await consumer.connect();
      await consumer.subscribe({ topics: settings.topics, fromBeginning: true });
      await consumer.run({
        autoCommit: false,
        eachBatch: async ({ batch }) => {
          const { topic, partition, messages } = batch;
          await onRecords(
            topic,
            messages.map(({ value, timestamp, headers }) => ({
              value,
              timestamp: Number(timestamp),
              origin: headers?.[ORIGIN_HEADER]?.toString(),
            })),
          );
          const offset = String(BigInt(batch.lastOffset()) + 1n);
          await consumer.commitOffsets([{ topic, partition, offset }]);
        },
      });
    },
    close: () => consumer.disconnect(),
  };
}

export function createProducer(settings: ConnectorOf<'kafka-out'>, origin: string): Producer {
  const producer = clientFor(settings).producer({
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  });
  const headers = { [ORIGIN_HEADER]: origin };
  return {
    check: () => producer.connect(),
    async send(byTopic) {
      const topicMessages = Array.from(byTopic, ([topic, records]) => ({
        topic,
        messages: records.map(({ key, value }) => ({ key, value, headers })),
      }));
      await producer.sendBatch({ acks: -1, topicMessages });
    },
    close: () => producer.disconnect(),
  };
}
