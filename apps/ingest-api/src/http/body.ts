import { PassThrough, type Readable, finished } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { FastifyRequest } from 'fastify';
import { InputError, LIMITS, MINUTE, messageOf, parseJson, quote } from '#domain';
import { tooLarge, unsnappy } from './snappy.js';

/** A stalled upload must not keep its share of the memory, or its import's turn, for ever. */
const IDLE_MS = 2 * MINUTE;

/** Remote write is always compressed with snappy, whether or not the sender says so. */
const isSnappy = (request: FastifyRequest) => request.routeOptions.config.protocol === 'prometheus';

function isGzipped(request: FastifyRequest): boolean {
  const encoding = request.headers['content-encoding']?.toLowerCase() || 'identity';
  const supported = isSnappy(request) ? ['snappy'] : ['gzip', 'x-gzip'];
  if (encoding === 'identity' || supported.includes(encoding)) return encoding.endsWith('gzip');
  throw new InputError(
    `Content-Encoding ${quote(encoding)} is not supported. Use ${supported[0]}.`,
    'unsupported',
  );
}

function checkDeclaredSize({ headers }: FastifyRequest, limit: number): void {
  if (Number(headers['content-length']) > limit) throw tooLarge(limit);
}

const endWhenIdle = (raw: Readable) =>
  setTimeout(() => raw.destroy(new Error('it stalled')), IDLE_MS);

const cutShort = (error: unknown) =>
  new InputError(`The body is cut short or not valid gzip: ${messageOf(error)}`);

/** The body, gunzipped. Leaving early keeps the connection, so that the client gets our answer. */
export async function* bodyChunks(request: FastifyRequest, limit: number): AsyncGenerator<Buffer> {
  checkDeclaredSize(request, limit);
  const { raw } = request;
  const stream = isGzipped(request) ? createGunzip({ chunkSize: 128 * 1024 }) : new PassThrough();
  if (raw.destroyed) stream.destroy(new Error('aborted'));
  raw.once('error', (error) => stream.destroy(error)).pipe(stream);
  let size = 0;
  const idle = endWhenIdle(raw);
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > limit) break;
      idle.refresh();
      yield chunk;
    }
  } catch (error) {
    throw cutShort(error);
  } finally {
    clearTimeout(idle);
    raw.unpipe(stream).resume();
  }
  if (size > limit) throw tooLarge(limit);
}

/** A body that has all arrived, as a small one has, needs no streams and no timer. */
function arrivedBody({ raw, headers }: FastifyRequest): Buffer | undefined {
  const length = Number(headers['content-length']);
  if (!(length > 0 && raw.readableLength === length)) return undefined;
  const body = raw.read() as Buffer;
  raw.resume();
  return body;
}

/** Listening takes a third less CPU than `bodyChunks`. If `take` throws, the rest is thrown away. */
function listen(raw: Readable, take: (chunk: Buffer) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const idle = endWhenIdle(raw);
    function end(error?: Error): void {
      clearTimeout(idle);
      raw.off('data', onData);
      if (error) reject(error);
      else resolve();
    }
    function onData(chunk: Buffer): void {
      idle.refresh();
      try {
        take(chunk);
      } catch (error) {
        end(error as Error);
      }
    }
    finished(raw.on('data', onData), (error) => end(error ? cutShort(error) : undefined));
  });
}

/** The body, decompressed, in the pieces that it came in. `onChunk` may throw to refuse the rest. */
export async function readChunks(
  request: FastifyRequest,
  limit: number,
  onChunk?: (bytes: number) => void,
): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  let size = 0;
  function take(chunk: Buffer): void {
    if ((size += chunk.length) > limit) throw tooLarge(limit);
    onChunk?.(chunk.length);
    chunks.push(chunk);
  }
  checkDeclaredSize(request, limit);
  if (isGzipped(request)) {
    for await (const chunk of bodyChunks(request, limit)) take(chunk);
  } else {
    const whole = arrivedBody(request);
    if (whole) take(whole);
    else await listen(request.raw, take);
  }
  if (!isSnappy(request)) return chunks;
  const plain = unsnappy(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks), limit);
  onChunk?.(plain.length);
  return [plain];
}

export const readBody = async (request: FastifyRequest, limit: number) =>
  Buffer.concat(await readChunks(request, limit));

/** Whatever the declared type, since curl and many agents declare the wrong one. */
export async function parseBody(request: FastifyRequest): Promise<unknown> {
  const { rawBody, jsonBytes = LIMITS.jsonBytes } = request.routeOptions.config;
  if (request.is404 || rawBody) return undefined;
  const text = new TextDecoder().decode(await readBody(request, jsonBytes));
  try {
    return text === '' ? undefined : parseJson(text);
  } catch (error) {
    throw new InputError(`The body is not valid JSON: ${messageOf(error)}`);
  }
}
