import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { SECOND, messageOf } from '#domain';
import { Background, Logger, type Loop } from '#platform';
import {
  ATTEMPT_LEASE_MS,
  Database,
  type Lane,
  type Message,
  type Outcome,
  claimMessages,
  dispatching,
  dueLanes,
  recordOutcomes,
  renewLeases,
} from '#storage';
import { Mailer } from './mailer.js';
import { Poster } from './poster.js';
import { type Failure, outcomeOf } from './retries.js';

/** An attempt that has taken this long is only an idle socket, and gives its turn to the next. */
const BUSY_MS = 250;
/** The attempts that may be under way: busy ones, and all together. */
const ROOM: Record<Exclude<Lane, 'stream'>, { busy: number; all: number }> = {
  web: { busy: 256, all: 4000 },
  'web-retry': { busy: 64, all: 1000 },
  mail: { busy: 10, all: 10 },
};
const DRAIN_MS = 3 * SECOND;

interface Attempt {
  message: Message;
  lane: Lane;
  startedAt: number;
  done: Promise<void>;
}

/** Sends the messages that are due, and records how each attempt went. */
@Injectable()
export class Courier implements OnModuleInit, OnApplicationShutdown {
  /** By delivery id, until the outcome is recorded. */
  private readonly underWay = new Map<number, Attempt>();
  private readonly finished: Outcome[] = [];
  private loop!: Loop;
  private retryTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly db: Database,
    private readonly background: Background,
    private readonly log: Logger,
    private readonly poster: Poster,
    private readonly mailer: Mailer,
  ) {}

  onModuleInit(): void {
    const { background, db, underWay } = this;
    this.loop = background.every('Sending messages', SECOND, async () => {
      await this.record();
      for (const lane of await dueLanes(db, Object.keys(ROOM) as (keyof typeof ROOM)[]))
        await this.fill(lane);
    });
    db.listen(['deliveries'], () => this.loop.wake());
    background.every('Renewing attempts', ATTEMPT_LEASE_MS / 4, async () => {
      if (underWay.size > 0)
        await renewLeases(
          db,
          [...underWay.values()].map(({ message }) => message),
        );
    });
  }

  async onApplicationShutdown(): Promise<void> {
    const all = Promise.all([...this.underWay.values()].map(({ done }) => done));
    await Promise.race([all, sleep(DRAIN_MS, undefined, { ref: false })]);
    await this.record();
  }

  private async record(): Promise<void> {
    const outcomes = [...this.finished];
    if (outcomes.length === 0) return;
    await dispatching(this.db, (tx) => recordOutcomes(tx, outcomes));
    this.finished.splice(0, outcomes.length);
    for (const { message } of outcomes) this.underWay.delete(message.id);
  }

  private async fill(lane: keyof typeof ROOM): Promise<void> {
    const own = [...this.underWay.values()].filter((attempt) => attempt.lane === lane);
    const busy = own.filter(({ startedAt }) => Date.now() - startedAt < BUSY_MS);
    const room = Math.min(ROOM[lane].busy - busy.length, ROOM[lane].all - own.length);
    // More may be waiting, and there will be room even if none of these attempts ends.
    clearTimeout(this.retryTimer);
    this.retryTimer = setTimeout(() => this.loop.wake(), BUSY_MS);
    if (room <= 0) return;
    const askedAt = performance.now();
    const messages = await claimMessages(this.db, lane, room);
    // If we were frozen meanwhile, another process may have sent these, and the ones that follow them.
    if (performance.now() - askedAt > ATTEMPT_LEASE_MS) return;
    for (const message of messages) {
      // Our own lease may have run out while the database was away.
      if (this.underWay.has(message.id)) continue;
      this.underWay.set(message.id, {
        message,
        lane,
        startedAt: Date.now(),
        done: this.attempt(message),
      });
    }
  }

  private async attempt(message: Message): Promise<void> {
    const failure = await this.send(message).catch((error: unknown): Failure => ({
      error: messageOf(error),
      retry: 'later',
    }));
    const outcome = outcomeOf(message, failure);
    const { id, subscriptionId } = message;
    if (failure)
      this.log.warn(`Delivery ${id} failed: ${failure.error}`, {
        subscriptionId,
        retryInMs: outcome.retryInMs,
      });
    this.finished.push(outcome);
    this.loop.wake();
  }

  private async send(message: Message): Promise<Failure | undefined> {
    const { channel, disabled, body } = message;
    if (disabled && body.type === 'news')
      return { error: 'The subscription is disabled', retry: 'never' };
    return channel.type === 'email'
      ? this.mailer.send(channel, message)
      : this.poster.send(message);
  }
}
