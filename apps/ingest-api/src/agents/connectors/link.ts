import { addAbortListener } from 'node:events';
import { type ConnectorOf, type PayloadOptions } from '#domain';
import { type Message, MessageReader } from '#formats';
import type { ConnectorNews, Sql } from '#storage';
import type { Ingest } from '../../readings/ingest.js';

/** What a running connector is given. */
export interface Link {
  id: number;
  /** This process, as the holder of the lease. */
  owner: string;
  installation: string;
  db: Sql;
  ingest: Ingest;
  /** Aborts when the connector must stop. */
  signal: AbortSignal;
  onConnected(this: void): void;
  report(news: Partial<ConnectorNews>): void;
}

/** Holds one connection. It ends once the signal aborts, and rejects if the connection fails. */
export type Session = () => Promise<void>;

/** Our own names for Node's TLS options. */
export const tlsOptions = ({
  ca,
  cert,
  privateKey,
}: ConnectorOf<'mqtt' | 'kafka-in' | 'kafka-out'>) => ({
  ca,
  cert,
  key: privateKey,
});

/** Gives a function that resolves once every message is committed, or counted as skipped. */
export function messageStore(options: PayloadOptions, link: Link) {
  const reader = new MessageReader(options);
  return async (messages: Message[]): Promise<void> => {
    for (const { parsed, stored, skipped, error } of reader.read(messages)) {
      await link.ingest.storePatiently(parsed, link.signal);
      link.report({ stored, skipped, error: parsed.errors[0]?.cause ?? error });
    }
  };
}

/** Resolves when the signal aborts, unless `start` or what it sets going fails first. */
export function untilStopped(
  signal: AbortSignal,
  start: (fail: (error: unknown) => void) => unknown,
): Promise<void> {
  let listener: Disposable | undefined;
  return new Promise<void>((resolve, reject) => {
    listener = addAbortListener(signal, () => resolve());
    Promise.resolve(start(reject)).catch(reject);
  }).finally(() => listener?.[Symbol.dispose]());
}
