// Undoes each compression that a Kafka producer may choose for a batch of records.
import { gunzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import { decompressFrameSync } from 'lz4-napi';
import { tooLarge, unsnappy } from '../../http/snappy.js';

const BATCH_BYTES = 64 * 2 ** 20;
const JAVA_SNAPPY = Buffer.from('\x82SNAPPY\0', 'latin1');
const JAVA_HEADER_BYTES = 16;

/** Java producers put a header before their snappy blocks, and a length before each. */
function snappy(bytes: Buffer): Buffer {
  if (!JAVA_SNAPPY.equals(bytes.subarray(0, JAVA_SNAPPY.length)))
    return unsnappy(bytes, BATCH_BYTES);
  const blocks: Buffer[] = [];
  for (
    let at = JAVA_HEADER_BYTES, room = BATCH_BYTES;
    at < bytes.length;
    room -= blocks.at(-1)!.length
  ) {
    const start = at + 4;
    at = start + bytes.readUInt32BE(at);
    blocks.push(unsnappy(bytes.subarray(start, at), room));
  }
  return Buffer.concat(blocks);
}

function zstd(bytes: Buffer): Buffer {
  const blocks: Uint8Array[] = [];
  let size = 0;
  new Decompress((block) => {
    if ((size += block.length) > BATCH_BYTES) throw tooLarge(BATCH_BYTES);
    blocks.push(block);
  }).push(bytes, true);
  return Buffer.concat(blocks);
}

/** By the client library's names. lz4 needs no limit: it cannot expand more than 255 times. */
export const DECOMPRESSORS = {
  GZIP: (bytes: Buffer) => gunzipSync(bytes, { maxOutputLength: BATCH_BYTES }),
  Snappy: snappy,
  LZ4: (bytes: Buffer) => decompressFrameSync(bytes),
  ZSTD: zstd,
};
