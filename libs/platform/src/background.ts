import { setTimeout as sleep } from 'node:timers/promises';
import type { BeforeApplicationShutdown } from '@nestjs/common';
import type { Logger } from './logger.js';
import { Loop } from './loop.js';
import type { Queues } from './queues.js';

/** A longer turn is work rather than a poll, and nothing waits for it. */
const POLL_MS = 50;

/** A service's repeating work, which is drained before it shuts down. */
export class Background implements BeforeApplicationShutdown {
  private readonly loops: Loop[] = [];
  private polls: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly queues: Queues,
    private readonly log: Logger,
  ) {}

  /** The first turn starts once the caller has returned. */
  every(name: string, pauseMs: number, task: () => Promise<unknown>): Loop {
    const loop = new Loop(name, pauseMs, task, this.log, (turn) => {
      // Timers that fall due together take turns, so that an idle service needs only one connection.
      this.polls = this.polls.then(() => Promise.race([turn(), sleep(POLL_MS)]));
    });
    this.loops.push(loop);
    queueMicrotask(() => loop.wake());
    return loop;
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all([...this.loops.map((loop) => loop.stop()), this.queues.stopWorking()]);
  }
}
