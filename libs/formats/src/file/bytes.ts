import { Readable, pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError, LIMITS, messageOf } from '#domain';

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export const PIECE_BYTES = 64 * 1024;

/** Pieces of one size, so that what is inferred from a file never depends on how it arrived. The last is shorter. */
export async function* evenPieces(bytes: Bytes): AsyncGenerator<Buffer, void> {
  let piece = Buffer.allocUnsafe(PIECE_BYTES);
  let length = 0;
  for await (const chunk of bytes) {
    for (let at = 0; at < chunk.length;) {
      const part = chunk.subarray(at, at + PIECE_BYTES - length);
      piece.set(part, length);
      at += part.length;
      length += part.length;
      if (length < PIECE_BYTES) continue;
      yield piece;
      piece = Buffer.allocUnsafe(PIECE_BYTES);
      length = 0;
    }
  }
  yield piece.subarray(0, length);
}

/** A file's first bytes, as Latin-1, and then all of it. */
export async function withSignature(bytes: Bytes): Promise<[string, AsyncIterable<Buffer>]> {
  const pieces = evenPieces(bytes);
  const first = (await pieces.next()).value!;
  async function* all() {
    try {
      yield first;
      yield* pieces;
    } finally {
      await pieces.return();
    }
  }
  return [first.toString('latin1', 0, 4), all()];
}

export async function* atMost(
  bytes: Bytes,
  limit: number,
  advice = '',
): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of bytes) {
    if ((size += chunk.length) > limit) {
      throw new InputError(
        `the file is over the limit of ${limit / 2 ** 20} MiB${advice}`,
        'too-large',
      );
    }
    yield chunk;
  }
}

export async function* gunzipped(bytes: Bytes): AsyncGenerator<Uint8Array> {
  try {
    const stream = pipeline(
      Readable.from(bytes),
      createGunzip({ chunkSize: PIECE_BYTES }),
      () => {},
    );
    yield* atMost(stream, LIMITS.importBytes, ', uncompressed');
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`the gzip file is damaged or cut short: ${messageOf(error)}`);
  }
}
