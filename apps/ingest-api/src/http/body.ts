import { PassThrough } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { FastifyRequest } from 'fastify';
import { InputError, LIMITS, MINUTE, messageOf, quote } from '#domain';

/** A stalled upload must not keep its share of the memory, or its import's turn, for ever. */
const IDLE_MS = 2 * MINUTE;

function isGzipped({ headers }: FastifyRequest): boolean {
  const encoding = headers['content-encoding']?.toLowerCase() || 'identity';
  if (encoding === 'identity') return false;
  if (encoding === 'gzip' || encoding === 'x-gzip') return true;
  throw new InputError(
    `Content-Encoding ${quote(encoding)} is not supported. Use gzip.`,
    'unsupported',
  );
}

/** The body, decompressed. Leaving early keeps the connection, so that the client gets our answer. */
export async function* bodyChunks(request: FastifyRequest, limit: number): AsyncGenerator<Buffer> {
  const tooLarge = () =>
    new InputError(
      `The body is over the limit of ${limit / 2 ** 20} MiB, uncompressed`,
      'too-large',
    );
  if (Number(request.headers['content-length']) > limit) throw tooLarge();

  const { raw } = request;
  const stream = isGzipped(request) ? createGunzip({ chunkSize: 128 * 1024 }) : new PassThrough();
  if (raw.destroyed) stream.destroy(new Error('aborted'));
  raw.once('error', (error) => stream.destroy(error)).pipe(stream);
  let size = 0;
  const idle = setTimeout(() => raw.destroy(new Error('it stalled')), IDLE_MS);
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > limit) break;
      idle.refresh();
      yield chunk;
    }
  } catch (error) {
    throw new InputError(`The body is cut short or not valid gzip: ${messageOf(error)}`);
  } finally {
    clearTimeout(idle);
    raw.unpipe(stream).resume();
  }
  if (size > limit) throw tooLarge();
}

/** `onChunk` may throw to refuse the rest. */
export async function readBody(
  request: FastifyRequest,
  limit: number,
  onChunk?: (bytes: number) => void,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of bodyChunks(request, limit)) {
    onChunk?.(chunk.length);
    chunks.push(chunk);
  }
  return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}

/** Whatever the declared type, since curl and many agents declare the wrong one. */
export async function parseBody(request: FastifyRequest): Promise<unknown> {
  if (request.is404 || request.routeOptions.config.rawBody) return undefined;
  const text = new TextDecoder().decode(await readBody(request, LIMITS.jsonBytes));
  try {
    return text === '' ? undefined : JSON.parse(text);
  } catch (error) {
    throw new InputError(`The body is not valid JSON: ${messageOf(error)}`);
  }
}
