// A thread that ends its process once the main thread stops reporting, whether or not the parent lives.
import { parentPort } from 'node:worker_threads';

const STALLED_MS = 60_000;

const stalled = setTimeout(() => process.kill(process.pid, 'SIGKILL'), STALLED_MS);
parentPort!.on('message', () => stalled.refresh());
