// A workbook is unpacked whole, which takes seconds and many times its size. A worker keeps that
// from stalling writes, and its memory can be capped.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { InputError, messageOf } from '#domain';
import type { Sheet } from '#formats';

const HEAP_MB = 250;
const UNPACKED_BYTES = 100 * 1024 * 1024;

let queue: Promise<unknown> = Promise.resolve();

async function unpack(workbook: Uint8Array): Promise<Sheet[]> {
  const worker = new Worker(new URL('./workbook-worker.js', import.meta.url), {
    workerData: { workbook, maxBytes: UNPACKED_BYTES },
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  try {
    const [sheets] = (await once(worker, 'message')) as [Sheet[]];
    return sheets;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY') {
      throw new InputError('the workbook is too large to read; save its sheet as CSV', 'too-large');
    }
    throw new InputError(
      `this is a ZIP archive, but no xlsx workbook that can be read (${messageOf(error)}); unpack it, or save it as CSV`,
      'unsupported',
    );
  } finally {
    await worker.terminate();
  }
}

/** One at a time. */
export function sheetsInWorker(workbook: Uint8Array): Promise<Sheet[]> {
  const sheets = queue.then(() => unpack(workbook));
  queue = sheets.then(
    () => {},
    () => {},
  );
  return sheets;
}
