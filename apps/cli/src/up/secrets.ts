import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';

/** Needs no quoting in a URL, a shell or a configuration file. */
export function newSecret(): string {
  return randomBytes(24).toString('hex');
}

/** Replaces a file that only its owner may read. Neither a reader nor a power cut sees half of it. */
export function writePrivate(path: string, text: string): void {
  const draft = `${path}.new`;
  rmSync(draft, { force: true });
  const descriptor = openSync(draft, 'wx', 0o600);
  try {
    writeFileSync(descriptor, text);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  renameSync(draft, path);
}
