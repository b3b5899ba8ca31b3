// Writes long answers a little at a time.
import { Readable } from 'node:stream';
import { NO_READINGS, type Series, type SeriesReview } from '#domain';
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

const isSame = (a: Float64Array, b: Float64Array) =>
  a.length === b.length && a.every((n, i) => n === b[i]);

function* seriesJson(all: object[], head: object): Generator<string> {
  let text = JSON.stringify({ ...head, series: [] }).slice(0, -2);
  let separator = '';
  // Downsampled series mostly have the same times, and writing numbers is most of an answer's cost.
  let last = { times: NO_READINGS.t, chunks: [] as string[] };
  function timeChunks(times: Float64Array): Iterable<string> {
    if (times.length > NUMBERS_PER_CHUNK) return numbers(times);
    if (!isSame(times, last.times)) last = { times, chunks: [...numbers(times)] };
    return last.chunks;
  }
  for (const series of all) {
    separator += '{';
    for (const [name, value] of Object.entries(series) as [string, unknown][]) {
      if (value === undefined) continue;
      text += `${separator}"${name}":`;
      separator = ',';
      if (value instanceof Float64Array) {
        text += '[';
        for (const chunk of name === 't' ? timeChunks(value) : numbers(value)) {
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

/** `{…head, series: […]}`, where a series' fields may be typed arrays. A short one is not streamed. */
export function seriesAnswer(all: object[], head = {}): Readable | string {
  const rest = seriesJson(all, head);
  const first = rest.next().value as string;
  if (first.length < CHUNK_LENGTH) return first;
  return streamOf(
    (function* () {
      yield first;
      yield* rest;
    })(),
  );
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
