import { CONNECTOR_LIMITS, InputError, type PayloadOptions, bytesOf, quote } from '#domain';
import { type Listed, ParsedWrite, causeOf } from '../parsed.js';
import { Arrivals } from './arrivals.js';
import { type Message, NAME_BYTES_PER_MESSAGE, PayloadParser } from './payloads.js';

/** Some messages' readings, to be committed together. */
export class MessageBatch {
  readonly parsed = new ParsedWrite(64);
  /** The messages that gave readings, and those that could not. */
  stored = 0;
  skipped = 0;
  error: string | undefined;
  readonly listed = new Map<string, Listed>();
  nameBytes = 0;
}

/** Turns a broker's messages into writes. No message can make it fail. */
export class MessageReader {
  private readonly payloads: PayloadParser;
  private readonly arrivals = new Arrivals();

  constructor(options: PayloadOptions) {
    this.payloads = new PayloadParser(options);
  }

  *read(messages: Message[]): Generator<MessageBatch> {
    let batch = new MessageBatch();
    for (const message of messages) {
      this.add(message, batch);
      if (
        batch.listed.size < CONNECTOR_LIMITS.seriesPerMessage &&
        batch.nameBytes < NAME_BYTES_PER_MESSAGE
      )
        continue;
      yield batch;
      batch = new MessageBatch();
    }
    yield batch;
  }

  private add(message: Message, batch: MessageBatch): void {
    try {
      const { readings, error } = this.payloads.parse(message);
      if (error) batch.error = `Left out part of a message on ${quote(message.topic)}: ${error}`;
      // Without a time of its own, an old value would pass for a new one.
      const usable = message.isRetained ? readings.filter(({ t }) => !Number.isNaN(t)) : readings;
      if (usable.length === 0) return;
      batch.stored++;
      for (const { series, t, v } of usable) {
        // The field is part of the name, for the store to find two that collide.
        const name = series.field ? series.key + series.field : series.key;
        let listed = batch.listed.get(name);
        if (!listed) {
          batch.listed.set(name, (listed = { series, index: 0, request: 0 }));
          batch.nameBytes += bytesOf(series);
        }
        const time = Number.isNaN(t) ? this.arrivals.timeFor(series.key, message.arrived) : t;
        batch.parsed.batch.add(batch.parsed.indexOf(listed, batch.stored), time, v);
      }
    } catch (thrown) {
      const cause = thrown instanceof InputError ? thrown.message : causeOf(thrown);
      batch.error = `Skipped a message on ${quote(message.topic)}: ${cause}`;
      batch.skipped++;
    }
  }
}
