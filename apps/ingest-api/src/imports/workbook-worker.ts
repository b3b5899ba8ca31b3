import { parentPort, workerData } from 'node:worker_threads';
import { sheetsOf } from '#formats';

const { workbook, maxBytes } = workerData as { workbook: Uint8Array; maxBytes: number };

// Unpacked bytes lie outside the heap, where the worker's limit does not reach.
setInterval(() => {
  if (process.memoryUsage().arrayBuffers < 2 * maxBytes) return;
  throw Object.assign(new Error('out of memory'), { code: 'ERR_WORKER_OUT_OF_MEMORY' });
}, 20);

parentPort!.postMessage(await sheetsOf(workbook));
