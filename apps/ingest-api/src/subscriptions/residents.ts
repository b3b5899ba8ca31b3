import { Injectable, NotFoundException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  DAY,
  HOUR,
  InputError,
  type ResidentRequest,
  type Tags,
  subscriptionRequestSchema,
} from '#domain';
import { Config, claimedId, isSigned } from '#platform';
import { filingOf, sourceName } from '#routing';
import {
  Database,
  INVITATION_MS,
  addDeliveries,
  addSubscription,
  countUse,
  deleteSubscriptions,
  dispatching,
  getSubscription,
  readOffer,
  residentByAddress,
  updateSubscription,
} from '#storage';
import { limitRate, networkOf } from '../http/rate-limit.js';
import { deadLink, linkedDelivery } from './ownership.js';

const INVITATIONS_PER_ADDRESS = 3;

export function requireMail({ env }: Config): void {
  if (!env.STILLWELL_SMTP_URL)
    throw new InputError('No mail server is set. Start Stillwell with STILLWELL_SMTP_URL.');
}

/** Subscriptions of people who have no account. Owning the address is their only proof. */
@Injectable()
export class Residents {
  constructor(private readonly db: Database) {}

  async offeredSources(): Promise<Tags[]> {
    const { enabled, sources } = await readOffer(this.db);
    if (!enabled) throw new NotFoundException('Subscribing without an account is turned off here.');
    return sources;
  }

  /** Answers alike whether or not the address is known, and changes no subscription by itself. */
  async invite(
    { email, sources: asked }: ResidentRequest,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Promise<void> {
    const { db } = this;
    const offered = new Map((await this.offeredSources()).map((tags) => [sourceName(tags), tags]));
    const sources = [...new Set(asked.map(sourceName))].map((name) => {
      if (!offered.has(name)) throw new InputError(`sources: ${name} is not on offer`);
      return offered.get(name)!;
    });
    await limitRate(db, reply, [
      [`residents from ${networkOf(request)}`, 20, HOUR],
      ['residents', 1000, HOUR],
    ]);
    // Mail to name+anything reaches the same person.
    const mailbox = email.toLowerCase().replace(/\+.*@/, '@');
    if (await countUse(db, `invitations to ${mailbox}`, INVITATIONS_PER_ADDRESS, DAY)) return;

    await dispatching(db, async (tx) => {
      const wanted = subscriptionRequestSchema.parse({
        match: { sources },
        channel: { type: 'email', to: email },
      });
      const subscriptionId =
        (await residentByAddress(tx, email)) ??
        (
          await addSubscription(
            tx,
            { ...wanted, accountId: null, resident: 'unconfirmed' },
            { shape: '[]', keys: [] },
          )
        ).id;
      await addDeliveries(tx, [
        { subscriptionId, topic: '', channelType: 'email', body: { type: 'invitation', sources } },
      ]);
    });
  }

  async invitation(token: string) {
    const { body, subscription } = await linkedDelivery(this.db, 'confirm', token, INVITATION_MS);
    if (body.type !== 'invitation') throw deadLink();
    return { sources: body.sources, subscription };
  }

  /** The places of this invitation replace any that the address had. */
  async confirm(token: string): Promise<Tags[]> {
    const { sources, subscription } = await this.invitation(token);
    const match = { ...subscription.match, sources };
    await dispatching(this.db, (tx) =>
      updateSubscription(tx, { ...subscription, match, resident: 'confirmed' }, filingOf(match)),
    );
    return sources;
  }

  /** Undefined when it is already gone. */
  async subscriptionToEnd(token: string): Promise<number | undefined> {
    const id = claimedId(token);
    const subscription = await getSubscription(this.db, id);
    if (!id || (subscription && !isSigned(token, 'unsubscribe', subscription.linkKey)))
      throw deadLink();
    return subscription?.id;
  }

  async unsubscribe(token: string): Promise<void> {
    const id = await this.subscriptionToEnd(token);
    if (id) await dispatching(this.db, (tx) => deleteSubscriptions(tx, [id]));
  }
}
