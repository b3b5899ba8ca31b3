// Workbooks, Parquet row groups and tables are held whole, and a damaged one can make a library loop
// or allocate without end. A process of its own keeps that from stalling writes, and caps its memory.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { type Batch, InputError } from '#domain';
import type { ChildMessage, Job } from './messages.js';

const CHILD = fileURLToPath(new URL('child.js', import.meta.url));
const NODE = [process.execPath, '--max-old-space-size=400', CHILD];
/** Buffers lie outside the heap, where only the system's limit reaches. */
const CAPPED = `ulimit -d ${900 * 1024}; exec "$0" "$@"`;
/** How Node ends when memory runs out, and how its watchdog ends it. */
const GIVING_UP = ['SIGABRT', 'SIGTRAP', 'SIGSEGV', 'SIGKILL'];

interface Setting {
  /** What to say if the job takes too much memory or time. */
  tooMuch: string;
  fd?: number;
  store?: (batch: Batch) => Promise<void>;
}

export async function apart(job: Job, { tooMuch, fd, store }: Setting): Promise<unknown> {
  const child = spawn('sh', ['-c', CAPPED, ...NODE], {
    serialization: 'advanced',
    stdio: [fd ?? 'ignore', 'ignore', 'ignore', 'ipc'],
  });
  // An early end shows in how it closes.
  const send = (message: Job | 'stored') => void child.send(message, () => {});
  let storing: Promise<void> | undefined;
  try {
    return await new Promise((resolve, reject) => {
      child.on('message', (message: ChildMessage) => {
        if (message.type === 'result') resolve(message.result);
        if (message.type === 'refusal') reject(new InputError(message.message, message.kind));
        if (message.type === 'batch')
          storing = store!(message.batch).then(() => send('stored'), reject);
      });
      child.on('error', reject).on('close', (code, signal) => {
        if (signal && GIVING_UP.includes(signal)) reject(new InputError(tooMuch, 'too-large'));
        else reject(new Error(`The process for a ${job.kind} ended with ${signal ?? code}`));
      });
      send(job);
    });
  } finally {
    child.kill('SIGKILL');
    await storing;
  }
}
