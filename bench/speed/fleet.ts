// Hosts that report ten metrics each, as request bodies in the protocols that agents use.
import protobuf from 'protobufjs/minimal.js';
import { compressSync } from 'snappy';
import { seededRandom } from '#algorithms';
import { SECOND, type SeriesName } from '#domain';

export const METRICS = 10;
const STEP_MS = 10 * SECOND;

export interface Point extends SeriesName {
  timestamp: number;
  value: number;
}

/** Each series is a random walk from 0 to 100 with two decimals, read every ten seconds. */
export class Fleet {
  readonly names: SeriesName[];
  private readonly random = seededRandom('fleet');
  private readonly hundredths: number[];
  private readonly start: number;
  private made = 0;

  /** The last of `readings` is taken about now. */
  constructor(prefix: string, series: number, readings: number) {
    this.names = Array.from({ length: series }, (_, s) => ({
      metric: `${prefix}${s % METRICS}`,
      tags: { host: `host-${Math.floor(s / METRICS)}`, region: 'north' },
    }));
    this.hundredths = this.names.map(() => Math.floor(10_000 * this.random()));
    this.start = STEP_MS * Math.floor(Date.now() / STEP_MS - readings / series);
  }

  /** Carries on in time from call to call. */
  points(count: number): Point[] {
    const points: Point[] = [];
    for (const end = this.made + count; this.made < end; this.made++) {
      const s = this.made % this.names.length;
      const level = Math.abs(this.hundredths[s] + Math.round(100 * this.random() - 50));
      this.hundredths[s] = Math.min(level, 20_000 - level);
      points.push({
        metric: this.names[s].metric,
        timestamp: this.start + STEP_MS * Math.floor(this.made / this.names.length),
        value: this.hundredths[s] / 100,
        tags: this.names[s].tags,
      });
    }
    return points;
  }

  bodies<Body>(readings: number, each: number, encode: (points: Point[]) => Body): Body[] {
    return Array.from({ length: Math.ceil(readings / each) }, () => encode(this.points(each)));
  }
}

/** Making a body must not take longer than storing it, so its parts are spelled only once. */
function remembered<Key, Value>(make: (key: Key, point: Point) => Value) {
  const made = new Map<Key, Value>();
  return (key: Key, point: Point) => made.get(key) ?? made.set(key, make(key, point)).get(key)!;
}

const lineStart = remembered((tags: Point['tags'], { metric }) =>
  [metric, ...Object.entries(tags).map((pair) => pair.join('='))].join(','),
);
const lineField = remembered((value: number) => ` value=${value} `);

export function toLines(points: Point[]): Buffer {
  let text = '';
  let [timestamp, end] = [NaN, ''];
  for (const point of points) {
    if (point.timestamp !== timestamp) end = `${(timestamp = point.timestamp)}000000\n`;
    text += lineStart(point.tags, point) + lineField(point.value, point) + end;
  }
  return Buffer.from(text, 'latin1');
}

export const toJson = (points: Point[]) => Buffer.from(JSON.stringify(points));

// The keys of protobuf fields, by number and type.
const [BYTES_1, BYTES_2, DOUBLE_1, VARINT_2] = [0x0a, 0x12, 0x09, 0x10];
const labels = remembered((tags: Point['tags'], { metric }) =>
  Object.entries({ __name__: metric, ...tags }).map(([name, value]) =>
    protobuf.Writer.create().uint32(BYTES_1).string(name).uint32(BYTES_2).string(value).finish(),
  ),
);

/** As Prometheus does, it repeats the labels for each sample. */
export function toRemoteWrite(points: Point[]): Buffer {
  const writer = protobuf.Writer.create();
  for (const point of points) {
    writer.uint32(BYTES_1).fork();
    for (const label of labels(point.tags, point)) writer.uint32(BYTES_1).bytes(label);
    writer.uint32(BYTES_2).fork().uint32(DOUBLE_1).double(point.value);
    writer.uint32(VARINT_2).int64(point.timestamp).ldelim().ldelim();
  }
  return compressSync(Buffer.from(writer.finish()));
}
