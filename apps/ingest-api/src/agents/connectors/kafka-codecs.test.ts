// test/brokers.test.ts reads what librdkafka writes in each codec. Java's snappy is not among those.
import { gzipSync } from 'node:zlib';
import { compressSync } from 'snappy';
import { expect, it } from 'vitest';
import { DECOMPRESSORS } from './kafka-codecs.js';

/** As snappy-java's SnappyOutputStream writes: its mark, two version numbers, and sized blocks. */
function javaSnappy(...parts: Buffer[]): Buffer {
  const blocks = parts.flatMap((part) => {
    const block = compressSync(part);
    const size = Buffer.alloc(4);
    size.writeUInt32BE(block.length);
    return [size, block];
  });
  return Buffer.concat([Buffer.from('82534e41505059000000000100000001', 'hex'), ...blocks]);
}

it("reads Java's framing of snappy", () => {
  const parts = [Buffer.alloc(32_768, 'level'), Buffer.from('the rest')];
  expect(DECOMPRESSORS.Snappy(javaSnappy(...parts)).equals(Buffer.concat(parts))).toBe(true);
});

it('refuses a batch that expands without end', () => {
  const part = Buffer.alloc(33 * 2 ** 20);
  expect(() => DECOMPRESSORS.Snappy(javaSnappy(part, part))).toThrow('over the limit');
  const member = gzipSync(part, { level: 1 });
  expect(() => DECOMPRESSORS.GZIP(Buffer.concat([member, member]))).toThrow('larger than');
  // A frame's header, and then blocks that each repeat one byte 131,072 times.
  const frame = Buffer.from(`28b52ffd0038${'02001000'.repeat(600)}03001000`, 'hex');
  expect(() => DECOMPRESSORS.ZSTD(frame)).toThrow('over the limit');
});
