import { FlowProducer, type JobsOptions, Queue, Worker } from 'bullmq';
import type { Cluster, Redis } from 'ioredis';
import { InputError, type Jobs, QUEUE_NAMES, type QueueName, SECOND } from '#domain';
import type { Logger } from './logger.js';
import { connectRedis } from './redis.js';

// The braces keep every key in one Redis Cluster slot, which flows need.
const prefix = '{stillwell}';

export type Handlers<Name extends QueueName> = {
  [Job in keyof Jobs[Name]]: (data: Jobs[Name][Job]) => Promise<unknown>;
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
  private readonly workers: Worker[] = [];
  private readonly connections: (Redis | Cluster)[] = [];

  constructor(
    private readonly url: string,
    private readonly log: Logger,
  ) {
    this.redis = this.connect('producer');
    // BullMQ asks for the version once, and a queue would stay broken if Redis died just then.
    const options = { connection: this.redis, prefix, skipVersionCheck: true };
    const queues = QUEUE_NAMES.map((name) => [name, new Queue(name, options)] as const);
    this.queues = Object.fromEntries(queues) as Record<QueueName, Queue>;
    this.flowProducer = new FlowProducer(options);
    for (const source of [this.flowProducer, ...this.all] as NodeJS.EventEmitter[]) {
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
    const worker = new Worker(name, (job) => handlers[job.name as keyof Jobs[Name]](job.data), {
      connection: this.connect('worker'),
      prefix,
      concurrency,
      // Steps yield every few milliseconds, so a short lock is safe, and a crash is noticed sooner.
      lockDuration: 8 * SECOND,
      lockRenewTime: 2 * SECOND,
      stalledInterval: 2 * SECOND,
      maxStalledCount: 3,
      runRetryDelay: SECOND,
    });
    worker.on('error', (error) => this.log.failed('Reaching Redis', error));
    worker.on('failed', (job, error) => {
      // Bad input is its sender's to hear of, and a failed shard has spoken for its parent.
      if (error.cause instanceof InputError || job?.deferredFailure?.startsWith('child ')) return;
      this.log.failed(`A ${job?.name ?? name} job`, error);
    });
    this.workers.push(worker);
  }

  /** Lets the jobs under way finish. */
  async stopWorking(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.close(!this.isUp)));
  }

  disconnect(): void {
    for (const connection of this.connections) connection.disconnect();
  }

  private connect(role: 'producer' | 'worker'): Redis | Cluster {
    const connection = connectRedis(this.url, role);
    connection.on('error', (error) => this.log.failed('Reaching Redis', error));
    this.connections.push(connection);
    return connection;
  }
}
