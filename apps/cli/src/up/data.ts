import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { logFile } from '../data-dir.js';

export function createDataDir(data: string): void {
  try {
    mkdirSync(data, { recursive: true, mode: 0o700 });
    checkOwnership(data);
  } catch (cause) {
    throw new Error(`Cannot keep data in ${data}: ${(cause as Error).message}`, { cause });
  }
}

export function checkOwnership(data: string): void {
  accessSync(data, constants.W_OK);
  // Under sudo we would leave files that the directory's usual user could not replace.
  const owner = statSync(logFile(data), { throwIfNoEntry: false })?.uid;
  if (owner !== undefined && owner !== process.getuid?.()) {
    throw new Error(`it belongs to user ${owner}`);
  }
}
