import { Injectable, type OnModuleInit } from '@nestjs/common';
import {
  type Alert,
  type Channel,
  DAY,
  MINUTE,
  SECOND,
  matches,
  messageOf,
  selects,
} from '#domain';
import { Background, Logger, type Loop, Queues } from '#platform';
import {
  type Attempt,
  Database,
  type Message,
  type Subscriber,
  SubscriptionEntity,
  claimAttempt,
  dispatchOutbox,
  recordAttempt,
  takeDueAttempts,
} from '#storage';
import type { Failure, Sender } from './channel.js';
import { EmailChannel } from './email.js';
import { WebhookChannel } from './webhook.js';

const ATTEMPTS_AT_ONCE = 100;
/** Later messages wait behind a failed one, so a mended receiver must be noticed soon. */
const LONGEST_BACKOFF_MS = 5 * MINUTE;
const GIVE_UP_MS = 3 * DAY;

function wants({ match }: Subscriber, alert: Alert): boolean {
  return (
    match.verdicts.some((verdict) => verdict === alert.verdict) &&
    matches(match.rule, alert.rule) &&
    [alert, ...(alert.others ?? [])].some((series) => selects(match, series))
  );
}

/** Doubles from a second, with jitter so that retries do not arrive together. */
function backoffMs(attempt: number, notBeforeMs = 0): number {
  const wait = Math.min(2 ** attempt * SECOND, LONGEST_BACKOFF_MS) * (0.75 + Math.random() / 2);
  return Math.round(Math.max(wait, Math.min(notBeforeMs, DAY)));
}

/** Takes announcements from the outbox to their subscribers, at least once and in order. */
@Injectable()
export class Courier implements OnModuleInit {
  private readonly senders: Record<Channel['type'], Sender>;
  private loop!: Loop;

  constructor(
    private readonly db: Database,
    private readonly queues: Queues,
    private readonly background: Background,
    private readonly log: Logger,
    webhook: WebhookChannel,
    email: EmailChannel,
  ) {
    this.senders = { webhook, email };
  }

  onModuleInit(): void {
    this.loop = this.background.every('Queueing deliveries', SECOND, () => this.queueDue());
    this.queues.work('deliver', ATTEMPTS_AT_ONCE, { deliver: (attempt) => this.deliver(attempt) });
  }

  wake(): void {
    this.loop.wake();
  }

  private async queueDue(): Promise<void> {
    if (await dispatchOutbox(this.db, wants)) this.wake();
    if (!this.queues.isUp) return;
    const jobs = (await takeDueAttempts(this.db)).map((data) => ({
      name: 'deliver' as const,
      data,
      opts: {
        jobId: `deliver-${data.deliveryId}-${data.attempt}`,
        removeOnComplete: true,
        removeOnFail: true,
      },
    }));
    await this.queues.add('deliver', jobs);
  }

  private async deliver(attempt: Attempt): Promise<void> {
    const message = await claimAttempt(this.db, attempt);
    if (!message) return;
    const failure = await this.send(message);
    if (failure?.retry === 'gone') {
      await this.db.orm
        .getRepository(SubscriptionEntity)
        .update({ id: message.subscriptionId }, { disabled: true });
    }
    const retryInMs =
      failure?.retry === 'later' && message.ageMs < GIVE_UP_MS
        ? backoffMs(attempt.attempt, failure.notBeforeMs)
        : undefined;
    await recordAttempt(this.db, attempt, { error: failure?.error, retryInMs });
    if (failure)
      this.log.warn(`Delivery ${attempt.deliveryId} failed: ${failure.error}`, {
        subscriptionId: message.subscriptionId,
        retryInMs,
      });
    // The alert's next message may have been waiting for this one.
    this.wake();
  }

  private async send(message: Message): Promise<Failure | undefined> {
    if (message.disabled) return { error: 'The subscription is disabled', retry: 'never' };
    const sender = this.senders[message.channel.type];
    return sender
      .send(message.channel, message)
      .catch((error: unknown) => ({ error: messageOf(error), retry: 'later' }));
  }
}
