// The names in a line. Each distinct spelling is parsed once, and after that only recognised.
import { isUtf8 } from 'node:buffer';
import { InputError, LIMITS, type SeriesKey, type Tags, bytesOf, quote, seriesKey } from '#domain';
import { Refusal } from '../parsed.js';

/** Where some bytes are. */
interface Spelling {
  offset: number;
  length: number;
}

export interface FieldKey extends Spelling {
  series: SeriesKey;
  /** The series' index in the batch of the request numbered `request`. */
  index: number;
  request: number;
}

/** A measurement and its tags. */
export interface LineKey extends Spelling {
  db: string | undefined;
  measurement: string;
  tags: Tags;
  /** The fields of the latest line, in order. */
  fields: FieldKey[];
  allFields: Map<string, FieldKey> | undefined;
  /** The key that followed last time. Agents repeat their order, so it is tried first. */
  next: LineKey | undefined;
  sameHash: LineKey | undefined;
}

function decode(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new Refusal('a name is not valid UTF-8');
  return bytes.toString();
}

const unescapeName = (text: string) => text.replace(/\\([,= ])/g, '$1');

function parseLineKey(text: string, db: string | undefined) {
  const [measurement, ...pairs] = text.split(/(?<!\\),/);
  if (measurement === '') throw new Refusal('the measurement is missing');
  const tags = new Map<string, string>();
  for (const pair of pairs) {
    const equals = pair.search(/(?<!\\)=/);
    if (equals < 0) throw new Refusal(`tag ${quote(pair)} has no value`);
    const name = unescapeName(pair.slice(0, equals));
    if (tags.has(name)) throw new Refusal(`tag ${quote(name)} is given twice`);
    tags.set(name, unescapeName(pair.slice(equals + 1)));
  }
  if (db !== undefined) {
    // Database agents have a db tag of their own. Dropping it would merge their series.
    const own = tags.get('db');
    if (own !== undefined && own !== db) tags.set('exported_db', own);
    tags.set('db', db);
  }
  return { measurement: measurement.replace(/\\([, ])/g, '$1'), tags: Object.fromEntries(tags) };
}

/** Whether `body` has, at `at`, the bytes that `source` has at `offset`. */
export function isRepeatedAt(
  source: DataView,
  { offset, length }: Spelling,
  body: DataView,
  at: number,
): boolean {
  if (at + length > body.byteLength) return false;
  if (length < 4) {
    for (let i = 0; i < length; i++)
      if (source.getUint8(offset + i) !== body.getUint8(at + i)) return false;
    return true;
  }
  // Four bytes at a time. The last four may overlap those before.
  const last = length - 4;
  for (let i = 0; i < last; i += 4) {
    if (source.getInt32(offset + i, true) !== body.getInt32(at + i, true)) return false;
  }
  return source.getInt32(offset + last, true) === body.getInt32(at + last, true);
}

const LINE_KEY_BYTES = 64;

export class KeyStore {
  private bytes = Buffer.allocUnsafeSlow(64 * 1024);
  private view = new DataView(this.bytes.buffer);
  private used = 0;
  /** What all the series take, and what they took when the current request began. */
  private size = 0;
  private sizeBefore = 0;
  private readonly byHash = new Map<number, LineKey>();

  get isFull(): boolean {
    return this.size > LIMITS.nameBytesPerWrite;
  }

  beginRequest(): void {
    this.sizeBefore = this.size;
  }

  /** Whether the body continues with this key at `at`. */
  isAt(key: Spelling, body: DataView, at: number): boolean {
    return isRepeatedAt(this.view, key, body, at);
  }

  /** The key from `start` up to `end`, which takes in the space after it. */
  lineKey(
    body: Buffer,
    view: DataView,
    start: number,
    end: number,
    db: string | undefined,
  ): LineKey {
    let hash = 0x811c9dc5 | 0;
    for (let i = start; i < end; i++) hash = Math.imul(hash ^ body[i], 0x01000193);
    const first = this.byHash.get(hash);
    for (let key = first; key; key = key.sameHash) {
      if (key.db === db && this.isAt(key, view, start)) return key;
    }
    const { measurement, tags } = parseLineKey(decode(body.subarray(start, end - 1)), db);
    const key: LineKey = {
      offset: this.keep(body, start, end),
      length: end - start,
      db,
      measurement,
      tags,
      fields: [],
      allFields: undefined,
      next: undefined,
      sameHash: first,
    };
    this.byHash.set(hash, key);
    this.grow(LINE_KEY_BYTES);
    return key;
  }

  /** The line's `nth` field key, from `start` up to `end`, which takes in the `=` after it. */
  fieldKey(line: LineKey, nth: number, body: Buffer, start: number, end: number): FieldKey {
    const name = unescapeName(decode(body.subarray(start, end - 1)));
    if (name === '') throw new Refusal('a field has no name');
    // Most lines never change their fields, and need no map.
    const displaced = line.fields[nth];
    if (displaced) (line.allFields ??= new Map()).set(displaced.series.field!, displaced);
    const known = line.allFields?.get(name);
    if (known?.length === end - start) return (line.fields[nth] = known);
    const metric = name === 'value' ? line.measurement : `${line.measurement}_${name}`;
    const series = seriesKey(metric, line.tags, name);
    // Each field's series repeats the line's tags, so a small body can stand for a vast one.
    this.grow(bytesOf(series));
    return (line.fields[nth] = {
      series,
      offset: this.keep(body, start, end),
      length: end - start,
      index: 0,
      request: 0,
    });
  }

  private keep(body: Buffer, start: number, end: number): number {
    if (this.used + end - start > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(2 * (this.used + end - start));
      this.bytes.copy(larger);
      this.bytes = larger;
      this.view = new DataView(larger.buffer);
    }
    const offset = this.used;
    this.used += body.copy(this.bytes, offset, start, end);
    this.grow(end - start);
    return offset;
  }

  private grow(bytes: number): void {
    if ((this.size += bytes) - this.sizeBefore <= LIMITS.nameBytesPerWrite) return;
    throw new InputError(
      `The series in this request have over ${LIMITS.nameBytesPerWrite / 2 ** 20} MiB of names. Send fewer at once.`,
      'too-large',
    );
  }
}
