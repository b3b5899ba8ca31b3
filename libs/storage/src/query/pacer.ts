import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 2;

/** Cuts long work into slices, so that writes are served in between. */
export class Pacer {
  private dueAt = performance.now() + SLICE_MS;

  /** `check` may throw, to end the work at a rest. */
  constructor(private readonly check?: () => void) {}

  get isDue(): boolean {
    return performance.now() >= this.dueAt;
  }

  async forEach<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
    for (const item of items) {
      visit(item);
      if (this.isDue) await this.rest();
    }
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.check?.();
    this.dueAt = performance.now() + SLICE_MS;
  }
}
