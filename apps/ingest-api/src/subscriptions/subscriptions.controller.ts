import { setTimeout as sleep } from 'node:timers/promises';
import {
  Body,
  Controller,
  Delete,
  Get,
  NotFoundException,
  Param,
  Patch,
  Post,
  Query,
  Res,
} from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import {
  type Caller,
  type Delivery,
  InputError,
  MINUTE,
  SECOND,
  type Subscription,
  type SubscriptionChange,
  type SubscriptionRequest,
  deliverySchema,
  idSchema,
  pageSchema,
  showChannel,
  subscriptionChangeSchema,
  subscriptionRequestSchema,
  subscriptionSchema,
} from '#domain';
import { Config, WebhookPolicy } from '#platform';
import { filingOf } from '#routing';
import {
  Database,
  type StoredSubscription,
  addDeliveries,
  addSubscription,
  deleteSubscriptions,
  dispatching,
  forgetFailedStarts,
  getDelivery,
  listSubscriptions,
  subscriptionIdsOf,
  updateSubscription,
} from '#storage';
import { limitRate } from '../http/rate-limit.js';
import { Route, Who, found } from '../http/route.js';
import { ownSubscription, visibleAccount } from './ownership.js';
import { requireMail } from './residents.js';
import { testMessage } from './test-message.js';

const SUBSCRIPTIONS_PER_ACCOUNT = 200;
const TEST_WAIT_MS = 25 * SECOND;

const listSchema = pageSchema.extend({
  own: z.stringbool().optional().describe("Only your account's, even for an admin"),
});

function show({
  secret: _secret,
  linkKey: _linkKey,
  channel,
  ...subscription
}: StoredSubscription): Subscription {
  return { ...subscription, channel: showChannel(channel) };
}

@Controller('api/v1/subscriptions')
export class SubscriptionsController {
  constructor(
    private readonly db: Database,
    private readonly policy: WebhookPolicy,
    private readonly config: Config,
  ) {}

  @Post()
  @Route('Subscribe to alerts', { access: 'account', status: 201, answer: subscriptionSchema })
  async create(
    @Who() caller: Caller,
    @Body({ schema: subscriptionRequestSchema }) request: SubscriptionRequest,
  ): Promise<Subscription> {
    await this.check(caller, request);
    const account = visibleAccount(caller);
    if (account && (await subscriptionIdsOf(this.db, account)).length >= SUBSCRIPTIONS_PER_ACCOUNT)
      throw new InputError(
        `An account may have ${SUBSCRIPTIONS_PER_ACCOUNT} subscriptions`,
        'conflict',
      );
    const owned = { ...request, accountId: caller.accountId, resident: null };
    const added = await addSubscription(this.db, owned, filingOf(request.match));
    return {
      ...show(added),
      secret: request.channel.type === 'webhook' ? added.secret : undefined,
    };
  }

  @Get()
  @Route("List your subscriptions or, for an admin, everyone's", {
    access: 'account',
    answer: z.object({ subscriptions: z.array(subscriptionSchema) }),
  })
  async list(
    @Who() caller: Caller,
    @Query({ schema: listSchema }) { own, ...page }: z.output<typeof listSchema>,
  ) {
    const account = own ? (caller.accountId ?? 0) : visibleAccount(caller);
    return {
      subscriptions: (await listSubscriptions(this.db, account, page)).map(show),
    };
  }

  @Get(':id')
  @Route('One subscription', { access: 'account', answer: subscriptionSchema })
  async get(
    @Who() caller: Caller,
    @Param('id', { schema: idSchema }) id: number,
  ): Promise<Subscription> {
    return show(await ownSubscription(this.db, caller, id));
  }

  @Patch(':id')
  @Route('Change a subscription. Only the fields that are given are replaced', {
    access: 'account',
    answer: subscriptionSchema,
  })
  async change(
    @Who() caller: Caller,
    @Param('id', { schema: idSchema }) id: number,
    @Body({ schema: subscriptionChangeSchema }) change: SubscriptionChange,
  ): Promise<Subscription> {
    if (change.escalate?.to === id)
      throw new InputError('escalate.to: must be another subscription');
    await this.check(caller, change);
    return dispatching(this.db, async (tx) => {
      const before = await ownSubscription(tx, caller, id);
      if (change.channel && (before.resident || change.channel.type !== before.channel.type))
        throw new InputError(
          "channel: its type, and a resident's address, cannot change. Subscribe anew.",
          'conflict',
        );
      const changed = { ...before, ...change };
      if (before.disabled && !changed.disabled) await forgetFailedStarts(tx, id);
      await updateSubscription(tx, changed, filingOf(changed.match));
      return show(changed);
    });
  }

  @Delete(':id')
  @Route('Unsubscribe, dropping any message not yet sent', { access: 'account', status: 204 })
  async remove(
    @Who() caller: Caller,
    @Param('id', { schema: idSchema }) id: number,
  ): Promise<void> {
    await ownSubscription(this.db, caller, id);
    await dispatching(this.db, (tx) => deleteSubscriptions(tx, [id]));
  }

  @Post(':id/test')
  @Route('Send a test message, and wait to see how its one attempt goes', {
    access: 'account',
    answer: deliverySchema,
  })
  async test(
    @Who() caller: Caller,
    @Param('id', { schema: idSchema }) subscriptionId: number,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Delivery> {
    const { db } = this;
    await limitRate(db, reply, [[`tests by ${caller.accountId}`, 30, MINUTE]]);
    const [id] = await dispatching(db, async (tx) => {
      const { channel } = await ownSubscription(tx, caller, subscriptionId);
      const body = testMessage(caller.name, Date.now());
      return addDeliveries(tx, [{ subscriptionId, topic: '', channelType: channel.type, body }]);
    });
    for (const deadline = Date.now() + TEST_WAIT_MS; ; await sleep(50)) {
      const { delivery } = found(await getDelivery(db, id), `subscription ${subscriptionId}`);
      if (delivery.state !== 'pending' || Date.now() > deadline) return delivery;
    }
  }

  private async check(caller: Caller, { channel, escalate }: SubscriptionChange): Promise<void> {
    if (channel?.type === 'email') requireMail(this.config);
    if (channel && 'url' in channel) await this.policy.checkNewUrl(new URL(channel.url));
    if (!escalate) return;
    const next = await ownSubscription(this.db, caller, escalate.to).catch((error: unknown) => {
      throw error instanceof NotFoundException
        ? new InputError(`escalate.to: you have no subscription ${escalate.to}`)
        : error;
    });
    if (next.resident) throw new InputError("escalate.to: is a resident's subscription");
  }
}
