// http://opentsdb.net/docs/build/html/api_telnet/put.html, and the same lines without `put`, which
// is what `tsdb import` reads. Departures are those of put.ts.
import { LIMITS, type SeriesKey, quote, seriesKey } from '#domain';
import { ParsedWrite, Refusal, causeOf, distinctTags } from '../parsed.js';
import { SeriesSpellings, type SpelledSeries, decodeName } from '../spellings.js';
import { TextCursor, isBlank } from '../text-cursor.js';
import { pointTime, pointValue } from './points.js';

const [LF, HASH, P, U, T] = Buffer.from('\n#put');

const endsWord = (byte: number) => isBlank(byte) || byte === LF;

/** A file spells a blank, `=` or `%` in a name as `%20` and so on. A lone `%` stands for itself. */
function unescapeName(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A line's metric is remembered as a series without tags, and is the scope of the line's tags. */
function parseName(bytes: Buffer, metric: SeriesKey | undefined, read: (name: string) => string) {
  if (bytes.length > LIMITS.lineBytes)
    throw new Refusal(`a name is longer than ${LIMITS.lineBytes} bytes`);
  const text = decodeName(bytes.subarray(0, -1));
  if (!metric) return seriesKey(read(text), {});
  const pairs = (text.match(/[^ \t\r]+/g) ?? []).map((pair): [string, string] => {
    const equals = pair.indexOf('=');
    if (equals < 0) throw new Refusal(`tag ${quote(pair)} has no value`);
    return [read(pair.slice(0, equals)), read(pair.slice(equals + 1))];
  });
  return seriesKey(metric.metric, distinctTags(pairs));
}

/** Reads `metric timestamp value tag=value…`. Keep one for many calls: it remembers the series it has seen. */
export class PutLineParser extends TextCursor {
  private readonly names: SeriesSpellings;

  /** In a file, `put` is optional and names may have escapes. */
  constructor(private readonly form: 'file' | 'telnet' = 'file') {
    super();
    const read = form === 'file' ? unescapeName : String;
    this.names = new SeriesSpellings((bytes, metric) => parseName(bytes, metric, read));
  }

  /** Good lines are kept whatever the others hold. Telnet's other commands go to `onCommand`. */
  parse(bytes: Buffer, onCommand?: (line: string) => void): ParsedWrite {
    const body = this.begin(bytes);
    this.names.beginRequest(body);
    const parsed = new ParsedWrite(body.length >> 5);
    for (let line = 1; this.at < body.length; line++, this.at++) {
      try {
        this.skipBlanks();
        if (body[this.at] === HASH) this.at = body.indexOf(LF, this.at);
        if (body[this.at] === LF) continue;
        if (this.skipPut() || this.form === 'file') this.readPoint(parsed, line);
        else {
          const start = this.at;
          this.at = body.indexOf(LF, start);
          onCommand?.(body.toString('utf8', start, this.at).trim());
        }
      } catch (thrown) {
        parsed.refuse(line, causeOf(thrown));
        this.at = body.indexOf(LF, this.at);
      }
    }
    return parsed;
  }

  private skipPut(): boolean {
    const { body, at } = this;
    if (body[at] !== P || body[at + 1] !== U || body[at + 2] !== T || !endsWord(body[at + 3]))
      return false;
    this.at += 3;
    this.skipBlanks();
    // Before a timestamp, `put` is a metric's name.
    const next = this.at;
    const isMetric = this.form === 'file' && typeof this.readNumber() === 'number';
    this.at = isMetric ? at : next;
    return !isMetric;
  }

  private endOfWord(): number {
    let end = this.at;
    while (!endsWord(this.body[end])) end++;
    return end;
  }

  /** Leaves the cursor on the newline. A spelling takes in the byte that ends it, so none is another's start. */
  private readPoint(parsed: ParsedWrite, line: number): void {
    const { body, view, names } = this;
    const start = this.at;
    this.at = this.endOfWord();
    const metric = names.get(body, view, start, this.at + 1);
    const t = pointTime(this.readNumber(), this.hadPoint);
    const v = pointValue(this.readNumber());
    const series: SpelledSeries =
      names.expected(view, this.at, metric) ??
      names.get(body, view, this.at, body.indexOf(LF, this.at) + 1, metric);
    this.at += names.follow(series).length - 1;
    parsed.batch.add(parsed.indexOf(series, line), t, v);
  }

  /** The next word: as a number if it is a plain one, and otherwise as text. */
  private readNumber(): number | string | undefined {
    this.skipBlanks();
    const start = this.at;
    const plain = this.readDecimal();
    if (!Number.isNaN(plain) && endsWord(this.body[this.at])) return plain;
    this.at = this.endOfWord();
    return this.at > start ? this.body.toString('utf8', start, this.at) : undefined;
  }
}
