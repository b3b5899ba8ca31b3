import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** An empty directory, removed after the test. */
export function scratchDir(): string {
  const path = mkdtempSync(join(tmpdir(), 'stillwell-test-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}
