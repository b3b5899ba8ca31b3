// Senders repeat their series' names. Each distinct spelling is parsed once, and then only recognised.
import { isUtf8 } from 'node:buffer';
import { InputError, LIMITS, type SeriesKey, bytesOf } from '#domain';
import { type Listed, Refusal } from './parsed.js';

/** Where some bytes are. */
export interface Spelling {
  offset: number;
  length: number;
}

export interface Remembered<Key> extends Spelling {
  /** What else the spelling's meaning depends on. */
  scope: unknown;
  /** The key that followed last time. Agents repeat their order, so it is tried first. */
  next: Key | undefined;
  sameHash: Key | undefined;
}

const KEY_BYTES = 64;

export const viewOf = (bytes: Buffer) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export function decodeName(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new Refusal('a name is not valid UTF-8');
  return bytes.toString();
}

function isShortRepeat(
  source: DataView,
  offset: number,
  length: number,
  body: DataView,
  at: number,
) {
  if (length < 4) {
    for (let i = 0; i < length; i++)
      if (source.getUint8(offset + i) !== body.getUint8(at + i)) return false;
    return true;
  }
  return (
    source.getInt32(offset, true) === body.getInt32(at, true) &&
    source.getInt32(offset + length - 4, true) === body.getInt32(at + length - 4, true)
  );
}

/**
 * Whether `body` has, at `at`, the bytes that `source` has at `offset`. Both must have that many.
 * It compares eight at a time, as doubles, so it misses a repeat of bytes that spell NaN. Unequal
 * bytes make equal doubles only as 0 and -0, and no name holds NULs.
 */
export function isRepeatedAt(
  source: DataView,
  offset: number,
  length: number,
  body: DataView,
  at: number,
): boolean {
  if (length < 8) return isShortRepeat(source, offset, length, body, at);
  // The last eight may overlap those before.
  const last = length - 8;
  for (let i = 0; i < last; i += 8)
    if (source.getFloat64(offset + i, true) !== body.getFloat64(at + i, true)) return false;
  return source.getFloat64(offset + last, true) === body.getFloat64(at + last, true);
}

/** FNV-1a over words, with a shift so that a word's high bytes also reach the low bits. */
export function hashOf(body: DataView, start: number, end: number, seed = 0): number {
  let hash = seed ^ 0x811c9dc5;
  let i = start;
  for (; i + 4 <= end; i += 4) {
    hash = Math.imul(hash ^ body.getInt32(i, true), 0x01000193);
    hash ^= hash >>> 15;
  }
  for (; i < end; i++) hash = Math.imul(hash ^ body.getUint8(i), 0x01000193);
  return hash;
}

export class Spellings<Key extends Remembered<Key>> {
  private bytes = Buffer.allocUnsafeSlow(64 * 1024);
  private view = viewOf(this.bytes);
  private used = 0;
  /** Asking a `DataView` for its length is slow. */
  private bodySize = 0;
  /** What all the series take, and what they took when the current request began. */
  private size = 0;
  private sizeBefore = 0;
  private readonly byHash = new Map<number, Key>();
  private previous: Key | undefined;

  /** Forgets everything once it holds too much. */
  beginRequest(body: Buffer): void {
    this.bodySize = body.length;
    if (this.size > LIMITS.nameBytesPerWrite) {
      this.byHash.clear();
      this.previous = undefined;
      this.used = this.size = 0;
    }
    this.sizeBefore = this.size;
  }

  /** Whether the body continues with this key at `at`. */
  isAt({ offset, length }: Spelling, body: DataView, at: number): boolean {
    return this.isKeptAt(offset, length, body, at);
  }

  protected isKeptAt(offset: number, length: number, body: DataView, at: number): boolean {
    return at + length <= this.bodySize && isRepeatedAt(this.view, offset, length, body, at);
  }

  /** The key that followed the previous one last time, if the body continues with it. */
  expected(body: DataView, at: number, scope: unknown): Key | undefined {
    const key = this.previous?.next;
    return key && key.scope === scope && this.isAt(key, body, at) ? key : undefined;
  }

  /** Call this with each key met, for `expected` to learn their order. */
  follow(key: Key): Key {
    if (this.previous && this.previous.next !== key) this.previous.next = key;
    return (this.previous = key);
  }

  protected withHash(hash: number): Key | undefined {
    return this.byHash.get(hash);
  }

  protected find(hash: number, body: DataView, start: number, end: number, scope: unknown) {
    let key = this.withHash(hash);
    while (
      key &&
      !(key.scope === scope && key.length === end - start && this.isAt(key, body, start))
    )
      key = key.sameHash;
    return key;
  }

  protected remember(hash: number, key: Key): Key {
    key.sameHash = this.withHash(hash);
    this.byHash.set(hash, key);
    this.grow(KEY_BYTES);
    return key;
  }

  /** Copies the bytes, and returns their offset. */
  protected keep(body: Buffer, start: number, end: number): number {
    if (this.used + end - start > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(2 * (this.used + end - start));
      this.bytes.copy(larger);
      this.bytes = larger;
      this.view = viewOf(larger);
    }
    const offset = this.used;
    this.used += body.copy(this.bytes, offset, start, end);
    this.grow(end - start);
    return offset;
  }

  protected grow(bytes: number): void {
    if ((this.size += bytes) - this.sizeBefore <= LIMITS.nameBytesPerWrite) return;
    throw new InputError(
      `The series in this request have over ${LIMITS.nameBytesPerWrite / 2 ** 20} MiB of names. Send fewer at once.`,
      'too-large',
    );
  }
}

export interface SpelledSeries extends Remembered<SpelledSeries>, Listed {}

/** For protocols in which one run of bytes names one series, perhaps within a scope. */
export class SeriesSpellings extends Spellings<SpelledSeries> {
  constructor(private readonly parse: (bytes: Buffer, scope?: SeriesKey) => SeriesKey) {
    super();
  }

  get(body: Buffer, view: DataView, start: number, end: number, scope?: SpelledSeries) {
    const hash = hashOf(view, start, end, scope?.offset);
    const known = this.find(hash, view, start, end, scope);
    if (known) return known;
    const series = this.parse(body.subarray(start, end), scope?.series);
    this.grow(bytesOf(series));
    return this.remember(hash, {
      offset: this.keep(body, start, end),
      length: end - start,
      scope,
      next: undefined,
      sameHash: undefined,
      series,
      index: 0,
      request: 0,
    });
  }
}
