import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  Injectable,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { SECOND } from '#domain';
import { Background, Logger, type Loop } from '#platform';
import {
  Database,
  type Head,
  type Lease,
  balanceLeases,
  liveServices,
  readHead,
  releaseLeases,
} from '#storage';
import { LeaseLost, PartitionEvaluator } from './partition.js';
import { type Rulebook, loadRulebook } from './rulebook.js';

const TIMER_RESOLUTION_MS = 500;
/** A turn's queries cost as much as some 10,000 readings, so under a flood it pays to let more gather. */
const REST = { msPerReading: 0.004, mostMs: 150, leastMs: 10 };

/** Holds this process's share of the log's partitions, and keeps an evaluator going on each. */
@Injectable()
export class Evaluators implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly owner = randomUUID();
  private readonly evaluators = new Map<number, PartitionEvaluator>();
  /** Leases as of a renewal that the evaluating loop has yet to act on. */
  private renewed: Lease[] | undefined;
  private head: Head | undefined;
  private rulebook: Rulebook | undefined;
  private loop!: Loop;

  constructor(
    private readonly db: Database,
    private readonly background: Background,
    private readonly log: Logger,
  ) {}

  onApplicationBootstrap(): void {
    this.loop = this.background.every('Evaluating rules', TIMER_RESOLUTION_MS, () =>
      this.evaluate(),
    );
    this.background.every('Renewing leases', 1.5 * SECOND, async () => {
      this.renewed = await balanceLeases(
        this.db,
        this.owner,
        (await liveServices(this.db)).alerts ?? 1,
      );
      if (this.renewed.length !== this.evaluators.size) this.loop.wake();
    });
    this.db.listen(['log', 'rules'], () => this.loop.wake());
  }

  async onApplicationShutdown(): Promise<void> {
    for (const evaluator of this.evaluators.values())
      await this.guard(evaluator, () => evaluator.commit(true));
    await releaseLeases(this.db, this.owner);
  }

  private async evaluate(): Promise<void> {
    const { db, evaluators } = this;
    if (this.renewed) this.follow(this.renewed);
    this.renewed = undefined;

    const head = (this.head = await readHead(db, this.head));
    if (this.rulebook?.version !== head.rulesVersion)
      this.rulebook = await loadRulebook(db, head.rulesVersion, this.rulebook);
    const { rulebook } = this;
    let [readings, isBehind] = [0, false];
    const turns = [...evaluators.values()].map((evaluator) =>
      this.guard(evaluator, async () => {
        const before = evaluator.readings;
        if (await evaluator.advance(head, rulebook)) isBehind = true;
        readings += evaluator.readings - before;
      }),
    );
    await Promise.all(turns);
    const restMs = Math.min(REST.msPerReading * readings, REST.mostMs);
    if (isBehind) this.loop.wake();
    else if (restMs >= REST.leastMs) await sleep(restMs);
  }

  private follow(leases: Lease[]): void {
    const { evaluators } = this;
    for (const [partition, { lease }] of evaluators) {
      if (!leases.some((held) => held.partition === partition && held.fence === lease.fence))
        evaluators.delete(partition);
    }
    for (const lease of leases) {
      if (!evaluators.has(lease.partition) && !lease.isBusy)
        evaluators.set(lease.partition, new PartitionEvaluator(this.db, lease));
    }
  }

  /** An evaluator that fails may be ahead of what it saved, so the next renewal starts a new one. */
  private async guard(evaluator: PartitionEvaluator, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.evaluators.delete(evaluator.lease.partition);
      if (!(error instanceof LeaseLost)) this.log.failed('Evaluating a partition', error);
    }
  }
}
