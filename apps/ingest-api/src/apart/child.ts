// The process that `apart` starts. It does one job.
import { once } from 'node:events';
import { fstatSync, readSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { type Batch, InputError, SECOND } from '#domain';
import { readBinary } from '#formats';
import type { ChildMessage, Job } from './messages.js';

const STDIN = 0;
const send = (message: ChildMessage) => process.send!(message);

async function store(batch: Batch): Promise<void> {
  send({ type: 'batch', batch });
  await once(process, 'message');
}

async function work(job: Job): Promise<unknown> {
  if (job.kind === 'table')
    return (await import('../models/table-files.js')).doTableJob(job.table, job.chunks);
  const { size } = fstatSync(STDIN);
  const slice = (start: number, end = size) => {
    const part = new Uint8Array(Math.min(end, size) - start);
    readSync(STDIN, part, 0, part.length, start);
    return part.buffer;
  };
  return readBinary(job.format, { byteLength: size, slice }, job.options, store);
}

process.on('disconnect', () => process.exit());
const watchdog = new Worker(new URL('watchdog.js', import.meta.url));
setInterval(() => watchdog.postMessage('alive'), SECOND);
const [job] = (await once(process, 'message')) as [Job];
try {
  send({ type: 'result', result: await work(job) });
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  send({ type: 'refusal', message: error.message, kind: error.kind });
}
