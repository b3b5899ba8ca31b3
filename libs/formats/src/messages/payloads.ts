// One message's payload: a bare number, JSON or Influx lines, told apart by how it starts.
import { isUtf8 } from 'node:buffer';
import {
  CONNECTOR_LIMITS,
  InputError,
  type PayloadOptions,
  type SeriesKey,
  type Tags,
  bytesOf,
  quote,
  seriesKey,
} from '#domain';
import { LineParser } from '../influx/lines.js';
import { Refusal, causeOf, parseJson } from '../parsed.js';
import { readRecord, toReading } from './json.js';
import type { TopicMeaning } from './topics.js';

export const NAME_BYTES_PER_MESSAGE = 16 * 2 ** 20;
/** Seconds or milliseconds, read as nanoseconds, fall before this. */
const MISREAD_BEFORE = Date.UTC(1971, 0);

export interface Message {
  topic: string;
  meaning?: TopicMeaning;
  payload: Buffer;
  /** When the broker got it or, if it does not say, when we did. */
  arrived: number;
  /** An old message that the broker repeats to each new subscription. */
  isRetained?: boolean;
}

/** What one message held. A reading without a time of its own has NaN. */
export class Payload {
  readonly readings: { series: SeriesKey; t: number; v: number }[] = [];
  /** Why some part was left out. */
  error: string | undefined;
  private readonly seen = new Set<string>();
  private nameBytes = 0;

  add(series: SeriesKey, t: number, v: number): void {
    this.readings.push({ series, t, v });
    if (this.seen.has(series.key)) return;
    this.nameBytes += bytesOf(series);
    if (
      this.seen.add(series.key).size > CONNECTOR_LIMITS.seriesPerMessage ||
      this.nameBytes > NAME_BYTES_PER_MESSAGE
    )
      throw new InputError('it names too many series', 'too-large');
  }
}

export class PayloadParser {
  private readonly lines = new LineParser();

  constructor(private readonly options: PayloadOptions) {}

  /** Throws a `Refusal` or an `InputError` if nothing of it can be read. */
  parse(message: Message): Payload {
    const { payload: bytes } = message;
    if (bytes.length > CONNECTOR_LIMITS.messageBytes)
      throw new Refusal(`it is over ${CONNECTOR_LIMITS.messageBytes / 2 ** 20} MiB`);
    if (!isUtf8(bytes)) throw new Refusal('it is not UTF-8 text');
    const text = bytes.toString().trim();
    const payload = new Payload();
    if (text.startsWith('{') || text.startsWith('[')) this.readJson(message, payload);
    else if (text.includes('=')) this.readLines(message, payload);
    else {
      // C strings often arrive with their terminator, and JSON ones with their quotes.
      const value = toReading(text.replace(/\0$/, '').replace(/^"(.*)"$/, '$1'));
      if (!Number.isFinite(value))
        throw new Refusal(`${quote(text)} is not a number, JSON or Influx lines`);
      payload.add(
        seriesKey(this.metricOf(message, 'value'), this.tagsOf(message, {}, false)),
        NaN,
        value,
      );
    }
    if (payload.readings.length === 0) throw new Refusal(payload.error ?? 'it holds no numbers');
    return payload;
  }

  private readJson(message: Message, payload: Payload): void {
    for (const item of [parseJson(message.payload)].flat()) {
      try {
        const { name, tags, t, fields } = readRecord(item, this.options, message.arrived);
        const all = this.tagsOf(message, tags, name !== undefined);
        for (const [key, v] of fields)
          payload.add(seriesKey(this.metricOf(message, key, name), all), t, v);
      } catch (thrown) {
        const cause = causeOf(thrown);
        payload.error ??= cause;
      }
    }
  }

  private readLines(message: Message, payload: Payload): void {
    const { precision, useArrivalTime } = this.options;
    const parsed = this.lines.parse(message.payload, { precision, nowMs: NaN });
    if (parsed.refused > 0) payload.error = parsed.describeErrors('line');
    const { series, index, t, v, length } = parsed.batch;
    const tagged: SeriesKey[] = [];
    for (let i = 0; i < length; i++) {
      if (t[i] < MISREAD_BEFORE && !precision && !useArrivalTime)
        throw new Refusal('a time is too small to be in nanoseconds. Set precision');
      const { metric, tags, field } = series[index[i]];
      tagged[index[i]] ??= seriesKey(metric, this.tagsOf(message, tags, true), field);
      payload.add(tagged[index[i]], useArrivalTime ? NaN : t[i], v[i]);
    }
  }

  /** As with Influx fields, `value` is the metric itself. Failing any name, that is the topic's last level. */
  private metricOf({ topic, meaning }: Message, key: string, name?: string): string {
    const base = name ?? meaning?.metric ?? this.options.metric;
    if (key === 'value') return base ?? topic.slice(topic.lastIndexOf('/') + 1);
    return base === undefined ? key : `${base}_${key}`;
  }

  /** `isNamed` says that the payload names its own series. */
  private tagsOf({ topic, meaning }: Message, own: Tags, isNamed: boolean): Tags {
    const tags = { ...own };
    for (const [name, value] of Object.entries({ ...this.options.tags, ...meaning?.tags })) {
      // Dropping the payload's tag would merge series.
      if (Object.hasOwn(own, name) && own[name] !== value) tags[`exported_${name}`] = own[name];
      tags[name] = value;
    }
    // Where the names might not tell two senders apart, their topics do.
    const isVague = meaning?.isVague ?? false;
    const needsTopic = isNamed
      ? isVague && Object.keys(own).length === 0
      : isVague || Object.keys(tags).length === 0;
    return needsTopic ? { topic, ...tags } : tags;
  }
}
