import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, Worker } from 'bullmq';
import { InputError, type QueueName, SECOND } from '#domain';
import type { Logger } from './logger.js';
import { PREFIX, connectRedis } from './redis.js';

const TICK_MS = 2 * SECOND;
/** A worker with nothing to do asks for a job at least every 10 s. */
const STUCK_TICKS = 7;

class WatchedWorker extends Worker {
  /** Counted rather than timed, so that a pause of our own is not taken for silence. */
  quietTicks = 0;

  protected override async moveToActive(token: string, name?: string) {
    const job = await super.moveToActive(token, name);
    this.quietTicks = 0;
    return job;
  }
}

/**
 * Takes one queue's jobs. After some network failures a BullMQ worker waits for ever on a connection
 * that it is resetting, so one that has stopped asking for jobs is replaced.
 */
export class Consumer {
  private current: ReturnType<Consumer['hire']>;
  private jobsUnderWay = 0;
  private readonly timer = setInterval(() => this.replaceIfStuck(), TICK_MS).unref();

  constructor(
    private readonly url: string,
    private readonly name: QueueName,
    private readonly concurrency: number,
    private readonly handle: (job: Job) => Promise<unknown>,
    private readonly log: Logger,
  ) {
    this.current = this.hire();
  }

  /** Lets the jobs under way finish. */
  async stop(): Promise<void> {
    clearInterval(this.timer);
    const { worker, connection } = this.current;
    // Closing waits for Redis, which may be away.
    const idle = async () => {
      while (this.jobsUnderWay > 0) await sleep(100);
      await sleep(SECOND);
    };
    await Promise.race([worker.close(), idle()]);
    connection.disconnect();
  }

  private replaceIfStuck(): void {
    const { worker, connection } = this.current;
    if (this.jobsUnderWay > 0 || ++worker.quietTicks < STUCK_TICKS) return;
    this.log.failed(`Taking ${this.name} jobs`, 'no answer from Redis. Connecting afresh');
    worker.close(true).catch(() => {});
    connection.disconnect();
    this.current = this.hire();
  }

  private hire() {
    const { name, log } = this;
    const connection = connectRedis(this.url, 'worker');
    const work = async (job: Job) => {
      this.jobsUnderWay++;
      try {
        return await this.handle(job);
      } finally {
        this.jobsUnderWay--;
        worker.quietTicks = 0;
      }
    };
    const worker: WatchedWorker = new WatchedWorker(name, work, {
      connection,
      prefix: PREFIX,
      concurrency: this.concurrency,
      // Steps yield every few milliseconds, so a short lock is safe, and a crash is noticed sooner.
      lockDuration: 8 * SECOND,
      lockRenewTime: 2 * SECOND,
      stalledInterval: 2 * SECOND,
      maxStalledCount: 3,
      runRetryDelay: SECOND,
    });
    for (const source of [connection, worker] as NodeJS.EventEmitter[])
      source.on('error', (error) => log.failed('Reaching Redis', error));
    worker.on('failed', (job, error) => {
      // Bad input is its sender's to hear of, and a failed shard has spoken for its parent.
      if (error.cause instanceof InputError || job?.deferredFailure?.startsWith('child ')) return;
      log.failed(`A ${job?.name ?? name} job`, error);
    });
    return { worker, connection };
  }
}
