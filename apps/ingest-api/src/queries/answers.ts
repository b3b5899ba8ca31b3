// Writes long answers a little at a time.
import { Readable } from 'node:stream';
import type { Series, SeriesReview } from '#domain';
import { Pacer, type Piece } from '#storage';

export const JSON_TYPE = 'application/json; charset=utf-8';
const NUMBERS_PER_CHUNK = 8192;
const CHUNK_LENGTH = 2 ** 16;

type Chunks<Chunk> = Iterable<Chunk> | AsyncIterable<Chunk>;

/**
 * Joins small texts, and rests between chunks even when the reader keeps up. Nothing is sent until
 * the first chunk is full, so that an early failure still gets its status.
 */
export function streamOf(chunks: Chunks<string | Uint8Array>): Readable {
  async function* paced() {
    const pacer = new Pacer();
    let text = '';
    for await (const chunk of chunks) {
      if (typeof chunk !== 'string') yield chunk;
      else if ((text += chunk).length >= CHUNK_LENGTH) {
        yield text;
        text = '';
      }
      if (pacer.isDue) await pacer.rest();
    }
    if (text) yield text;
  }
  return Readable.from(paced(), { objectMode: false });
}

/** `start` goes before the first. NaN and the infinities become null. */
function* numbers(column: Float64Array, start = ''): Generator<string> {
  for (let at = 0; at < column.length; at += NUMBERS_PER_CHUNK) {
    const chunk: number[] = [];
    let hasMinusZero = false;
    for (let i = at; i < Math.min(at + NUMBERS_PER_CHUNK, column.length); i++) {
      chunk.push(column[i]);
      hasMinusZero ||= Object.is(column[i], -0);
    }
    // JSON.stringify would lose its sign.
    const text = hasMinusZero
      ? chunk.map((n) => (Object.is(n, -0) ? '-0' : JSON.stringify(n))).join()
      : JSON.stringify(chunk).slice(1, -1);
    yield (at > 0 ? ',' : start) + text;
  }
}

/** `{…head, series: […]}`, where a series' fields may be typed arrays. */
export function seriesAnswer(all: object[], head = {}): Readable {
  function* json() {
    let text = JSON.stringify({ ...head, series: [] }).slice(0, -2);
    let separator = '';
    for (const series of all) {
      separator += '{';
      for (const [name, value] of Object.entries(series) as [string, unknown][]) {
        if (value === undefined) continue;
        text += `${separator}"${name}":`;
        separator = ',';
        if (value instanceof Float64Array) {
          text += '[';
          for (const chunk of numbers(value)) {
            if ((text += chunk).length < CHUNK_LENGTH) continue;
            yield text;
            text = '';
          }
          text += ']';
        } else text += JSON.stringify(value);
      }
      text += '}';
    }
    yield `${text}]}`;
  }
  return streamOf(json());
}

/** Sends a series' times as they are read, and holds only its values until those have ended. */
export function readingsAnswer(
  all: Series[],
  pieces: AsyncIterable<Piece>,
  flagsOf: (review: SeriesReview) => object | undefined,
): Readable {
  async function* json() {
    const values: Float64Array[] = [];
    let separator = '';
    yield '{"series":[';
    for await (const { index, readings, review, isLast } of pieces) {
      if (readings.t.length > 0) {
        const { metric, tags } = all[index];
        let start = ',';
        if (values.push(readings.v) === 1) {
          const head = JSON.stringify({ metric, tags, flags: flagsOf(review) });
          start = `${separator}${head.slice(0, -1)},"t":[`;
          separator = ',';
        }
        yield* numbers(readings.t, start);
      }
      if (!isLast || values.length === 0) continue;
      for (const [i, part] of values.splice(0).entries())
        yield* numbers(part, i > 0 ? ',' : '],"v":[');
      yield ']}';
    }
    yield ']}';
  }
  return streamOf(json());
}
