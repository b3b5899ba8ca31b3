import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FileHost } from '#formats';

const MAX_SLICE_BYTES = 256 * 1024 * 1024;

/** A temporary file. It has no name, so not even a crash leaves it behind. */
export class Spool {
  private file?: FileHandle;

  readonly keep: FileHost['spool'] = async (bytes) => {
    const path = join(tmpdir(), `stillwell-${randomUUID()}`);
    const file = (this.file = await open(path, 'wx+', 0o600));
    await unlink(path);
    await writeFile(file, bytes);
    const { size } = await file.stat();
    const slice = async (start: number, end = size) => {
      const length = Math.min(end, size) - start;
      if (length > MAX_SLICE_BYTES) throw new Error('a part of it is too large');
      const part = new Uint8Array(length);
      await file.read(part, 0, length, start);
      return part.buffer;
    };
    return { byteLength: size, slice };
  };

  async close(): Promise<void> {
    await this.file?.close();
  }
}
