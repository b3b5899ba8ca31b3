import type { Logger } from './logger.js';

/** Repeats a task, never two at once. A failure is logged, and the next turn tries again. */
export class Loop {
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> | undefined;
  private again = false;
  private stopped = false;

  constructor(
    private readonly name: string,
    private readonly pauseMs: number,
    private readonly task: () => Promise<unknown>,
    private readonly log: Logger,
    /** Decides when a turn that the timer calls for may start. */
    private readonly queue: (turn: () => Promise<void> | undefined) => void,
  ) {}

  /** Starts a turn now or, if one is under way, straight after it. */
  wake(): void {
    if (this.stopped) return;
    this.again = true;
    this.running ??= this.turn();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    await this.running;
  }

  private async turn(): Promise<void> {
    clearTimeout(this.timer);
    while (this.again && !this.stopped) {
      this.again = false;
      await this.task().catch((error: unknown) => this.log.failed(this.name, error));
    }
    this.running = undefined;
    if (!this.stopped) this.timer = setTimeout(() => this.queue(() => this.poll()), this.pauseMs);
  }

  private poll(): Promise<void> | undefined {
    this.wake();
    return this.running;
  }
}
