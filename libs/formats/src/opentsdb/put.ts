// http://opentsdb.net/docs/build/html/api_http/put.html
// Departures: tags are optional, names are any text, and a timestamp may be negative.
import { LIMITS, bytesOf, seriesKey } from '#domain';
import { type Listed, ParsedWrite, Refusal, causeOf, isJsonObject, parseJson } from '../parsed.js';
import { pointTags, pointTime, pointValue } from './points.js';

const NODE_BYTES = 200;

/** A step along metric, tag name, tag value, …, which finds a series without building its key. */
interface Node {
  children?: Map<unknown, Node>;
  listed?: Listed;
}

/** Keep one for many requests: it remembers the series it has seen. */
export class PutParser {
  private root: Node = {};
  private size = 0;

  /** Good points are kept whatever the others hold. */
  parse(body: Buffer): { parsed: ParsedWrite; points: unknown[] } {
    const json = parseJson(body);
    const points: unknown[] = Array.isArray(json) ? json : [json];
    if (this.size > LIMITS.nameBytesPerWrite) {
      this.root = {};
      this.size = 0;
    }
    const parsed = new ParsedWrite(points.length);
    points.forEach((point, i) => {
      try {
        if (!isJsonObject(point)) throw new Refusal('it is not a JSON object');
        const t = pointTime(point.timestamp);
        const v = pointValue(point.value);
        parsed.batch.add(parsed.indexOf(this.find(point.metric, point.tags ?? {}), i + 1), t, v);
      } catch (thrown) {
        parsed.refuse(i + 1, causeOf(thrown));
      }
    });
    return { parsed, points };
  }

  private find(metric: unknown, given: unknown): Listed {
    if (typeof metric !== 'string') throw new Refusal('metric is missing or not text');
    if (!isJsonObject(given)) throw new Refusal('tags is not a JSON object');
    let known = this.root.children?.get(metric);
    for (const name in given) known = known?.children?.get(name)?.children?.get(given[name]);
    if (known?.listed) return known.listed;

    const series = seriesKey(metric, pointTags(given));
    let node = this.root;
    for (const step of [metric, ...Object.entries(given).flat()]) {
      const children = (node.children ??= new Map<unknown, Node>());
      if (!children.has(step)) {
        children.set(step, { children: undefined, listed: undefined });
        this.size += NODE_BYTES;
      }
      node = children.get(step)!;
    }
    this.size += bytesOf(series);
    return (node.listed = { series, index: 0, request: 0 });
  }
}
