import { type ExecFileOptions, execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cleanEnvironment } from '../support/stillwell.js';

/** What a user's shell would have: nothing that leads back into this checkout. */
export function userEnvironment(): NodeJS.ProcessEnv {
  const { PATH = '', NODE_ENV: _, NODE_PATH: __, ...rest } = cleanEnvironment();
  const directories = PATH.split(':').filter((directory) => !directory.includes('node_modules'));
  return { ...rest, PATH: directories.join(':') };
}

/** Its output. A failure throws, with the error output. */
export async function shell(script: string, options: ExecFileOptions = {}): Promise<string> {
  const settings = { env: userEnvironment(), ...options, encoding: 'utf8' } as const;
  return (await promisify(execFile)('sh', ['-ec', script], settings)).stdout;
}

/** Copies what a clone would hold, with edits that are not committed yet. */
export function copyCheckout(to: string, isWanted = (_path: string) => true): void {
  const listed = execFileSync('git', ['ls-files', '-zco', '--exclude-standard']);
  for (const path of String(listed).split('\0'))
    if (existsSync(path) && isWanted(path)) cpSync(path, join(to, path));
}
