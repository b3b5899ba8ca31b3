import { FlowProducer, type Job, type JobsOptions, Queue } from 'bullmq';
import type { Cluster, Redis } from 'ioredis';
import { type Jobs, QUEUE_NAMES, type QueueName } from '#domain';
import { Consumer } from './consumer.js';
import type { Logger } from './logger.js';
import { PREFIX, connectRedis } from './redis.js';

export type Handlers<Name extends QueueName> = {
  [Kind in keyof Jobs[Name]]: (data: Jobs[Name][Kind]) => Promise<unknown>;
};

export interface NewJob<Name extends QueueName> {
  name: keyof Jobs[Name] & string;
  data: Jobs[Name][keyof Jobs[Name]];
  opts: JobsOptions;
}

export class QueuesDown extends Error {
  constructor() {
    super('Redis is not connected');
  }
}

/** BullMQ. Redis holds only work in flight, so whoever adds a job must be able to add it again. */
export class Queues {
  private readonly redis: Redis | Cluster;
  private readonly queues: Record<QueueName, Queue>;
  private readonly flowProducer: FlowProducer;
  private readonly consumers: Consumer[] = [];

  constructor(
    private readonly url: string,
    private readonly log: Logger,
  ) {
    this.redis = connectRedis(url, 'producer');
    // BullMQ asks for the version once, and a queue would stay broken if Redis died just then.
    const options = { connection: this.redis, prefix: PREFIX, skipVersionCheck: true };
    const queues = QUEUE_NAMES.map((name) => [name, new Queue(name, options)] as const);
    this.queues = Object.fromEntries(queues) as Record<QueueName, Queue>;
    this.flowProducer = new FlowProducer(options);
    for (const source of [this.redis, this.flowProducer, ...this.all] as NodeJS.EventEmitter[]) {
      source.on('error', (error) => log.failed('Reaching Redis', error));
    }
  }

  get isUp(): boolean {
    return this.redis.status === 'ready';
  }

  get all(): Queue[] {
    return Object.values(this.queues);
  }

  /** Throws at once when Redis is away, where BullMQ would wait for it. */
  queue(name: QueueName): Queue {
    if (!this.isUp) throw new QueuesDown();
    return this.queues[name];
  }

  get flows(): FlowProducer {
    if (!this.isUp) throw new QueuesDown();
    return this.flowProducer;
  }

  async add<Name extends QueueName>(name: Name, jobs: NewJob<Name>[]): Promise<void> {
    if (jobs.length > 0) await this.queue(name).addBulk(jobs);
  }

  work<Name extends QueueName>(name: Name, concurrency: number, handlers: Handlers<Name>): void {
    const handle = (job: Job) => handlers[job.name as keyof Jobs[Name]](job.data);
    this.consumers.push(new Consumer(this.url, name, concurrency, handle, this.log));
  }

  /** Lets the jobs under way finish. */
  async stopWorking(): Promise<void> {
    await Promise.all(this.consumers.map((consumer) => consumer.stop()));
  }

  disconnect(): void {
    this.redis.disconnect();
  }
}
