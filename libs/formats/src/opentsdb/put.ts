// http://opentsdb.net/docs/build/html/api_http/put.html
// Departures: tags are optional, names are any text, and a timestamp may be negative.
import { isUtf8 } from 'node:buffer';
import {
  InputError,
  LIMITS,
  bytesOf,
  MIN_TIME,
  type SeriesKey,
  type Tags,
  messageOf,
  quote,
  seriesKey,
} from '#domain';
import { DECIMAL, ParsedWrite, Refusal, causeOf } from '../parsed.js';

const MAX_MILLISECONDS = 1e13;
const NODE_BYTES = 200;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function toNumber(name: string, given: unknown): number {
  if (given === undefined) throw new Refusal(`${name} is missing`);
  const number = typeof given === 'string' && DECIMAL.test(given) ? Number(given) : given;
  if (typeof number === 'number' && Number.isFinite(number)) return number;
  const shown =
    typeof given === 'string'
      ? quote(given)
      : typeof given === 'number'
        ? given
        : `a JSON ${given === null ? 'null' : typeof given}`;
  throw new Refusal(`${name} is not a finite number: ${shown}`);
}

function toTime(given: unknown): number {
  const timestamp = toNumber('timestamp', given);
  const t = Math.round(Math.abs(timestamp) < 2 ** 32 ? timestamp * 1000 : timestamp) + 0;
  if (t < MIN_TIME || t >= MAX_MILLISECONDS) {
    throw new Refusal(
      `timestamp ${timestamp} is neither seconds nor milliseconds of up to 13 digits`,
    );
  }
  return t;
}

function toTagValue(name: string, given: unknown): string {
  if (typeof given === 'string') return given;
  if (typeof given === 'number' || typeof given === 'boolean') return String(given);
  throw new Refusal(`the value of tag ${quote(name)} is not text`);
}

/** A step along metric, tag name, tag value, …, which finds a series without building its key. */
interface Node {
  children?: Map<unknown, Node>;
  series?: SeriesKey;
  /** The series' index in the batch of the request numbered `request`. */
  index: number;
  request: number;
}

/** Keep one for many requests: it remembers the series it has seen. */
export class PutParser {
  private root: Node = { index: 0, request: 0 };
  private size = 0;
  private request = 0;

  /** Good points are kept whatever the others hold. */
  parse(body: Buffer): { parsed: ParsedWrite; points: unknown[] } {
    const points = parsePoints(body);
    if (this.size > LIMITS.nameBytesPerWrite) {
      this.root = { index: 0, request: 0 };
      this.size = 0;
    }
    this.request++;
    const parsed = new ParsedWrite(points.length);
    points.forEach((point, i) => {
      try {
        if (!isObject(point)) throw new Refusal('it is not a JSON object');
        const t = toTime(point.timestamp);
        const v = toNumber('value', point.value);
        const node = this.find(point.metric, point.tags ?? {});
        if (node.request !== this.request) {
          node.request = this.request;
          node.index = parsed.addSeries(node.series!, i + 1);
        }
        parsed.batch.add(node.index, t, v);
      } catch (thrown) {
        parsed.refuse(i + 1, causeOf(thrown));
      }
    });
    return { parsed, points };
  }

  private find(metric: unknown, given: unknown): Node {
    if (typeof metric !== 'string') throw new Refusal('metric is missing or not text');
    if (!isObject(given)) throw new Refusal('tags is not a JSON object');
    let known = this.root.children?.get(metric);
    for (const name in given) known = known?.children?.get(name)?.children?.get(given[name]);
    if (known?.series) return known;

    const entries = Object.entries(given);
    const tags: Tags = Object.fromEntries(
      entries.map(([name, value]) => [name, toTagValue(name, value)]),
    );
    const series = seriesKey(metric, tags);
    let node = this.root;
    for (const step of [metric, ...entries.flat()]) {
      const children = (node.children ??= new Map<unknown, Node>());
      if (!children.has(step)) {
        children.set(step, { children: undefined, series: undefined, index: 0, request: 0 });
        this.size += NODE_BYTES;
      }
      node = children.get(step)!;
    }
    node.series = series;
    this.size += bytesOf(series);
    return node;
  }
}

function parsePoints(body: Buffer): unknown[] {
  if (!isUtf8(body)) throw new InputError('The body is not valid UTF-8');
  try {
    const json: unknown = JSON.parse(new TextDecoder().decode(body));
    return Array.isArray(json) ? json : [json];
  } catch (error) {
    throw new InputError(`The body is not valid JSON: ${messageOf(error)}`);
  }
}
