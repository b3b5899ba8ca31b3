// An archive has checksums for its rows, but none for its SQL. A backup therefore ends with one of
// the whole, past where pg_restore stops reading.
import { type Hash, createHash } from 'node:crypto';

const MARK = '\nStillwell SHA-256 ';
const sealOf = (hash: Hash) => Buffer.from(`${MARK}${hash.digest('hex')}\n`);
const SEAL_BYTES = sealOf(createHash('sha256')).length;

export class BrokenSeal extends Error {}

export async function* sealed(archive: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  for await (const chunk of archive) {
    hash.update(chunk);
    yield chunk;
  }
  yield sealOf(hash);
}

/** The archive, whose last byte comes only once the seal is checked. One from pg_dump itself has none. */
export async function* unsealed(file: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  let held = Buffer.alloc(0);
  for await (const chunk of file) {
    const all = Buffer.concat([held, chunk]);
    const body = all.subarray(0, -SEAL_BYTES - 1);
    held = all.subarray(body.length);
    hash.update(body);
    yield body;
  }
  const [last, seal] = [held.subarray(0, 1), held.subarray(1)];
  if (seal.indexOf(MARK) !== 0) yield held;
  else if (seal.equals(sealOf(hash.update(last)))) yield last;
  else throw new BrokenSeal('its checksum does not match');
}
