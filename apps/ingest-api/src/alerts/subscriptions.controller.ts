import { randomBytes } from 'node:crypto';
import { Body, Controller, Delete, Get, Param, Post } from '@nestjs/common';
import type { Repository } from 'typeorm';
import { z } from 'zod';
import {
  type Channel,
  InputError,
  type Subscription,
  type SubscriptionRequest,
  idSchema,
  subscriptionRequestSchema,
  subscriptionSchema,
} from '#domain';
import { Config, WebhookPolicy } from '#platform';
import { Database, SubscriptionEntity } from '#storage';
import { Route, found } from '../http/route.js';

function withoutPassword(channel: Channel): Channel {
  if (channel.type !== 'webhook' || !new URL(channel.url).password) return channel;
  return { ...channel, url: Object.assign(new URL(channel.url), { password: '***' }).href };
}

function show({ id, match, channel, disabled, createdAt }: SubscriptionEntity): Subscription {
  return { id, match, channel: withoutPassword(channel), disabled, createdAt };
}

@Controller('api/v1/subscriptions')
export class SubscriptionsController {
  private readonly subscriptions: Repository<SubscriptionEntity>;

  constructor(
    db: Database,
    private readonly policy: WebhookPolicy,
    private readonly config: Config,
  ) {
    this.subscriptions = db.orm.getRepository(SubscriptionEntity);
  }

  @Post()
  @Route('Subscribe a webhook or an email address to alerts', {
    access: 'admin',
    status: 201,
    answer: subscriptionSchema,
  })
  async create(
    @Body({ schema: subscriptionRequestSchema }) { match, channel }: SubscriptionRequest,
  ): Promise<Subscription> {
    if (channel.type === 'webhook') await this.policy.checkNewUrl(new URL(channel.url));
    else if (!this.config.env.STILLWELL_SMTP_URL) {
      throw new InputError('No mail server is set. Start Stillwell with STILLWELL_SMTP_URL.');
    }
    const secret = `whsec_${randomBytes(32).toString('base64')}`;
    const saved = await this.subscriptions.save({ match, channel, secret });
    return { ...show(saved), secret: channel.type === 'webhook' ? secret : undefined };
  }

  @Get()
  @Route('List subscriptions', {
    access: 'admin',
    answer: z.object({ subscriptions: z.array(subscriptionSchema) }),
  })
  async list() {
    return { subscriptions: (await this.subscriptions.find({ order: { id: 'ASC' } })).map(show) };
  }

  @Delete(':id')
  @Route('Unsubscribe, dropping any message not yet sent', { access: 'admin', status: 204 })
  async remove(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    found((await this.subscriptions.delete({ id })).affected, `subscription ${id}`);
  }
}
