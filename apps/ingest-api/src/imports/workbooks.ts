// A workbook is unpacked whole, which takes seconds and many times its size. A process of its own
// keeps that from stalling writes, caps its memory and gives it all back.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { InputError, MINUTE } from '#domain';
import type { Sheet } from '#formats';

const CHILD = fileURLToPath(new URL('workbook-child.js', import.meta.url));
const HEAP_MB = 320;

let queue: Promise<unknown> = Promise.resolve();

async function unpack(workbook: Uint8Array): Promise<Sheet[]> {
  const child = spawn(process.execPath, [`--max-old-space-size=${HEAP_MB}`, CHILD], {
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: 2 * MINUTE,
  });
  // An early end shows in the exit code.
  child.stdin.on('error', () => {}).end(workbook);
  const [output] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (child.exitCode !== 0) {
    throw new InputError('the workbook is too large to read; save its sheet as CSV', 'too-large');
  }
  const answer = JSON.parse(output) as Sheet[] | string;
  if (typeof answer !== 'string') return answer;
  throw new InputError(
    `this is a ZIP archive, but no xlsx workbook that can be read (${answer}); unpack it, or save it as CSV`,
    'unsupported',
  );
}

/** One at a time. */
export function sheetsInChild(workbook: Uint8Array): Promise<Sheet[]> {
  const sheets = queue.then(() => unpack(workbook));
  queue = sheets.then(
    () => {},
    () => {},
  );
  return sheets;
}
