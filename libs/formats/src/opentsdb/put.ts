// http://opentsdb.net/docs/build/html/api_http/put.html
// Departures: tags are optional, names are any text, and a timestamp may be negative.
import { type SeriesKey, seriesKey } from '#domain';
import { ParsedWrite, Refusal, causeOf, isJsonObject, parseJson } from '../parsed.js';
import { TextCursor, isBlank, isDigit } from '../text-cursor.js';
import { type Extent, extentOf } from './extent.js';
import { pointTags, pointTime, pointValue } from './points.js';
import { type Cuts, type Shape, Shapes } from './shapes.js';

const [LF, QUOTE, COMMA, MINUS, ZERO, OPEN_LIST, CLOSE_LIST, CLOSE, SPACE] =
  Buffer.from('\n",-0[]} ');
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

const endsNumber = (byte: number) =>
  byte === COMMA || byte === CLOSE || byte === QUOTE || byte <= SPACE;

function seriesOf(point: unknown): SeriesKey {
  if (!isJsonObject(point)) throw new Refusal('it is not a JSON object');
  const { metric } = point;
  const tags = point.tags ?? {};
  if (typeof metric !== 'string') throw new Refusal('metric is missing or not text');
  if (!isJsonObject(tags)) throw new Refusal('tags is not a JSON object');
  return seriesKey(metric, pointTags(tags));
}

/**
 * Keep one for many requests: it remembers the series it has seen. `JSON.parse` reads the first point
 * of each shape, and any that is unusual. Of the others, only the numbers are read.
 */
export class PutParser extends TextCursor {
  private readonly shapes = new Shapes();
  private bytes = this.body;
  /** The numbers of the latest point, in the order written. */
  private readonly numbers = new Float64Array(2);
  /** By key, the indexes in this request's batch of the series of unusual points. */
  private readonly unusual = new Map<string, number>();

  /** Good points are kept whatever the others hold. `refusedPoints` go with `parsed.errors`. */
  parse(bytes: Buffer): { parsed: ParsedWrite; refusedPoints: unknown[] } {
    const body = this.begin((this.bytes = bytes));
    this.shapes.beginRequest(body);
    if (this.unusual.size > 0) this.unusual.clear();
    const parsed = new ParsedWrite(body.length >> 6);
    const refusedPoints: unknown[] = [];

    const isList = this.take(OPEN_LIST);
    if (!isList || !this.take(CLOSE_LIST)) {
      let item = 0;
      do {
        this.skipSpace();
        const start = this.at;
        try {
          this.readPoint(parsed, ++item);
        } catch (thrown) {
          // If it is the JSON that is at fault, parsing the point refuses the whole body.
          this.at = extentOf(body, start).end;
          const point = this.parsePoint(start, this.at);
          parsed.refuse(item, causeOf(thrown));
          if (refusedPoints.length < parsed.errors.length) refusedPoints.push(point);
        }
      } while (isList && this.take(COMMA));
      if (isList && !this.take(CLOSE_LIST)) this.refuseBody();
    }
    this.skipSpace();
    if (this.at < body.length) this.refuseBody();
    return { parsed, refusedPoints };
  }

  private skipSpace(): void {
    const { body } = this;
    while (this.at < body.length && (body[this.at] === LF || isBlank(body[this.at]))) this.at++;
  }

  private take(byte: number): boolean {
    this.skipSpace();
    if (this.at >= this.body.length || this.body[this.at] !== byte) return false;
    this.at++;
    return true;
  }

  private readPoint(parsed: ParsedWrite, item: number): void {
    const start = this.at;
    let shape = this.shapes.expected(this.view, start, undefined);
    if (shape === undefined || !this.readAs(shape)) {
      const extent = extentOf(this.body, start);
      shape = this.findShape(start, extent);
      this.at = extent.end;
      if (shape === undefined)
        return this.addUnusual(parsed, item, this.parsePoint(start, this.at));
    }
    const t = pointTime(this.numbers[shape.isTimeFirst ? 0 : 1]);
    const v = pointValue(this.numbers[shape.isTimeFirst ? 1 : 0]);
    parsed.batch.add(parsed.indexOf(this.shapes.follow(shape), item), t, v);
  }

  /** Passes over a point that starts as `shape` does, if it also goes on so. */
  private readAs(shape: Shape): boolean {
    const { shapes, view } = this;
    this.at += shape.length;
    if (!this.readNumber(0) || !shapes.isMiddleAt(shape, view, this.at)) return false;
    this.at += shape.middleLength;
    if (!this.readNumber(1) || !shapes.isTailAt(shape, view, this.at)) return false;
    this.at += shape.tailLength;
    return true;
  }

  private findShape(start: number, { end, timeAt, valueAt }: Extent): Shape | undefined {
    const cuts: Cuts = [start, Math.min(timeAt, valueAt), 0, Math.max(timeAt, valueAt), 0, end];
    for (let nth = 0; nth < 2; nth++) {
      const at = (this.at = cuts[2 * nth + 1]);
      if (at === 0 || at >= end || !this.readNumber(nth)) return undefined;
      if (this.body[at - 1] === QUOTE && this.body[this.at] !== QUOTE) return undefined;
      cuts[2 * nth + 2] = this.at;
    }
    if (cuts[4] > end) return undefined;
    return this.shapes.get(this.body, this.view, cuts, timeAt < valueAt, () =>
      seriesOf(this.parsePoint(start, end)),
    );
  }

  /** Passes over a number and puts it in `numbers`, if it is spelled as JSON allows. */
  private readNumber(nth: number): boolean {
    const { body, at: start } = this;
    if (start >= body.length) return false;
    const first = body[start] === MINUS ? start + 1 : start;
    const plain = (this.numbers[nth] = this.readDecimal());
    if (Number.isNaN(plain) || !endsNumber(body[this.at])) return this.readOtherNumber(nth, start);
    const startsWell = body[first] === ZERO ? !isDigit(body[first + 1]) : isDigit(body[first]);
    return startsWell && isDigit(body[this.at - 1]);
  }

  private readOtherNumber(nth: number, start: number): boolean {
    while (!endsNumber(this.body[this.at])) this.at++;
    const text = this.body.toString('latin1', start, this.at);
    this.numbers[nth] = Number(text);
    return JSON_NUMBER.test(text) && Number.isFinite(this.numbers[nth]);
  }

  private addUnusual(parsed: ParsedWrite, item: number, point: unknown): void {
    const series = seriesOf(point);
    const { timestamp, value } = point as Record<string, unknown>;
    const [t, v] = [pointTime(timestamp), pointValue(value)];
    if (!this.unusual.has(series.key)) this.unusual.set(series.key, parsed.addSeries(series, item));
    parsed.batch.add(this.unusual.get(series.key)!, t, v);
  }

  private parsePoint(start: number, end: number): unknown {
    try {
      return parseJson(this.body.subarray(start, end));
    } catch {
      return this.refuseBody();
    }
  }

  /** Parsing the whole of it gives the message that names the place. */
  private refuseBody(): never {
    parseJson(this.bytes);
    throw new Error('Valid JSON was taken for invalid');
  }
}
