import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 2;

/** Cuts long work into slices, so that writes are served in between. */
export class Pacer {
  private dueAt = performance.now() + SLICE_MS;

  /** `signal` ends the work at its next rest. */
  constructor(private readonly signal?: AbortSignal) {}

  get isDue(): boolean {
    return performance.now() >= this.dueAt;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.signal?.throwIfAborted();
    this.dueAt = performance.now() + SLICE_MS;
  }
}
