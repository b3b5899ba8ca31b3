// https://prometheus.io/docs/specs/prw/remote_write_spec/
// Departures: NaN, infinities and native histograms are no readings, and are left out without an error.
import protobuf, { type Reader } from 'protobufjs/minimal.js';
import { InputError, MAX_TIME, MIN_TIME, type SeriesKey, messageOf, seriesKey } from '#domain';
import { ParsedWrite, Refusal, causeOf, distinctTags } from '../parsed.js';
import { SeriesSpellings, type SpelledSeries, decodeName, viewOf } from '../spellings.js';

const [VARINT, FIXED64, BYTES] = [0, 1, 2];
const tagOf = (field: number, type: number) => (field << 3) | type;
const TIME_SERIES = tagOf(1, BYTES);
const [LABEL, SAMPLE, HISTOGRAM] = [tagOf(1, BYTES), tagOf(2, BYTES), tagOf(4, BYTES)];
const [LABEL_NAME, LABEL_VALUE] = [tagOf(1, BYTES), tagOf(2, BYTES)];
const [SAMPLE_VALUE, SAMPLE_TIME] = [tagOf(1, FIXED64), tagOf(2, VARINT)];

/** The NaN that marks the end of a series. */
const STALE = 0x7ff0000000000002n;

/** As `reader.uint32`, but quicker for what fits in a byte, as tags and most lengths do. */
function readSmall(reader: Reader): number {
  const byte = reader.buf[reader.pos];
  if (!(byte < 128)) return reader.uint32();
  reader.pos++;
  return byte;
}

/** As `reader.int64`, which makes two objects, but quicker for any time from 1970 to 9999. */
function readTime(reader: Reader): number {
  const { buf, pos } = reader;
  for (let at = pos, t = 0, weight = 1; at < pos + 7; at++, weight *= 128) {
    t += (buf[at] & 127) * weight;
    if (buf[at] < 128) {
      reader.pos = at + 1;
      return t;
    }
  }
  const { low, high } = reader.int64();
  return high * 2 ** 32 + (low >>> 0);
}

/** Reads a message's length, and returns where the message ends. */
function endOf(reader: Reader, outerEnd: number): number {
  const end = readSmall(reader) + reader.pos;
  if (end > outerEnd) throw new RangeError('a message runs past its end');
  return end;
}

function skipField(reader: Reader, tag: number): void {
  if (tag < 8) throw new RangeError('a field has the number 0');
  reader.skipType(tag & 7);
}

function parseLabels(bytes: Buffer): SeriesKey {
  const reader = protobuf.Reader.create(bytes);
  const pairs: [string, string][] = [];
  while (reader.pos < reader.len) {
    reader.uint32();
    const pair: [string, string] = ['', ''];
    for (const end = endOf(reader, reader.len); reader.pos < end;) {
      const tag = readSmall(reader);
      if (tag === LABEL_NAME || tag === LABEL_VALUE)
        pair[tag === LABEL_NAME ? 0 : 1] = decodeName(reader.bytes() as Buffer);
      else skipField(reader, tag);
    }
    // To Prometheus, an empty label is the same as none.
    if (pair[1] !== '') pairs.push(pair);
  }
  const { __name__: metric, ...tags } = distinctTags(pairs);
  if (metric === undefined) throw new Refusal('it has no __name__ label');
  return seriesKey(metric, tags);
}

/** Keep one for many requests: it remembers the series it has seen. Items are series. */
export class RemoteWriteParser {
  private readonly names = new SeriesSpellings(parseLabels);
  private body: Buffer = Buffer.alloc(0);
  private view = viewOf(this.body);

  /** Takes the decompressed body. Good series are kept whatever the others hold. */
  parse(body: Buffer): ParsedWrite {
    this.body = body;
    this.view = viewOf(body);
    this.names.beginRequest(body);
    const parsed = new ParsedWrite(body.length >> 6);
    const reader = protobuf.Reader.create(body);
    try {
      for (let item = 0; reader.pos < body.length;) {
        const tag = readSmall(reader);
        if (tag !== TIME_SERIES) {
          skipField(reader, tag);
          continue;
        }
        const end = endOf(reader, body.length);
        try {
          this.readSamples(reader, end, parsed, ++item);
        } catch (thrown) {
          parsed.refuse(item, causeOf(thrown));
        }
        reader.pos = end;
      }
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new InputError(`The body is not a protobuf WriteRequest: ${messageOf(error)}`);
    }
    return parsed;
  }

  /** Every encoder writes fields in order, so the labels are one run of bytes. */
  private readLabels(reader: Reader, end: number): SpelledSeries {
    const { body, view, names } = this;
    const start = reader.pos;
    const expected = names.expected(view, start, undefined);
    if (expected && start + expected.length < end && body[start + expected.length] !== LABEL) {
      reader.pos += expected.length;
      return names.follow(expected);
    }
    while (reader.pos < end && body[reader.pos] === LABEL) {
      reader.pos++;
      reader.pos = endOf(reader, end);
    }
    return names.follow(names.get(body, view, start, reader.pos));
  }

  private readSamples(reader: Reader, end: number, parsed: ParsedWrite, item: number): void {
    const series = this.readLabels(reader, end);
    while (reader.pos < end) {
      const tag = readSmall(reader);
      if (tag === SAMPLE) this.readSample(reader, endOf(reader, end), parsed, series, item);
      else if (tag === LABEL) throw new RangeError('a label comes after a sample');
      else {
        if (tag === HISTOGRAM) parsed.leftOut++;
        skipField(reader, tag);
      }
    }
  }

  private readSample(
    reader: Reader,
    end: number,
    parsed: ParsedWrite,
    series: SpelledSeries,
    item: number,
  ): void {
    // Protobuf leaves out a field that is zero.
    let t = 0;
    let v = 0;
    let valueAt = 0;
    while (reader.pos < end) {
      const tag = readSmall(reader);
      if (tag === SAMPLE_VALUE) {
        v = this.view.getFloat64((valueAt = reader.pos), true);
        reader.pos += 8;
      } else if (tag === SAMPLE_TIME) t = readTime(reader);
      else skipField(reader, tag);
    }
    if (reader.pos > end) throw new RangeError('a sample runs past its end');
    if (t < MIN_TIME || t > MAX_TIME)
      parsed.refuse(item, `timestamp ${t} is outside the years 1 to 9999`);
    else if (Number.isFinite(v)) parsed.batch.add(parsed.indexOf(series, item), t, v);
    else if (this.view.getBigUint64(valueAt, true) !== STALE) parsed.leftOut++;
  }
}
