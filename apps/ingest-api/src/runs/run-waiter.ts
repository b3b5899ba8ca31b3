import { EventEmitter } from 'node:events';
import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { type Run, SECOND } from '#domain';
import { Database, getRun } from '#storage';

/** Holds a request until its run ends. */
@Injectable()
export class RunWaiter implements OnModuleInit, BeforeApplicationShutdown {
  private readonly endings = new EventEmitter().setMaxListeners(0);
  private closing = false;

  constructor(private readonly db: Database) {}

  onModuleInit(): void {
    this.db.listen(['run_finished'], (_, id) => this.endings.emit(id));
  }

  beforeApplicationShutdown(): void {
    this.closing = true;
  }

  /** The run once it has ended, or as it stands after `waitMs`. */
  async wait(id: number, waitMs: number): Promise<Run | undefined> {
    const deadline = Date.now() + waitMs;
    for (;;) {
      // Listening starts before the look, so that an ending in between is not missed.
      let wake = () => {};
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const timer = setTimeout(wake, Math.min(Math.max(deadline - Date.now(), 1), SECOND));
      this.endings.once(String(id), wake);
      try {
        const run = await getRun(this.db, id);
        if (run?.finishedAt !== null || this.closing || Date.now() >= deadline) return run;
        await woken;
      } finally {
        clearTimeout(timer);
        this.endings.off(String(id), wake);
      }
    }
  }
}
