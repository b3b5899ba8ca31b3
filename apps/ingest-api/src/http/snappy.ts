import protobuf from 'protobufjs/minimal.js';
import { uncompressSync } from 'snappy';
import { InputError } from '#domain';

export const tooLarge = (limit: number) =>
  new InputError(`The body is over the limit of ${limit / 2 ** 20} MiB, uncompressed`, 'too-large');

/** Undoes snappy's block format, unless the block says that it holds over `limit` bytes. */
export function unsnappy(block: Buffer, limit: number): Buffer {
  try {
    // It starts with its length, written as protobuf writes a number.
    if (protobuf.Reader.create(block).uint32() <= limit) return uncompressSync(block) as Buffer;
  } catch {
    throw new InputError("The data is not valid in snappy's block format");
  }
  throw tooLarge(limit);
}
