import { Controller, Get, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import {
  type Caller,
  type Delivery,
  type DeliveryQuery,
  InputError,
  deliveryQuerySchema,
  deliverySchema,
  idSchema,
} from '#domain';
import { bringUpToDate } from '#routing';
import {
  Database,
  dispatching,
  getDelivery,
  listDeliveries,
  openMembers,
  placedAlerts,
  requeue,
} from '#storage';
import { Route, Who, found } from '../http/route.js';
import { ownSubscription, visibleAccount } from './ownership.js';

@Controller('api/v1/deliveries')
export class DeliveriesController {
  constructor(private readonly db: Database) {}

  @Get()
  @Route('List the messages to the subscriptions that you see, newest first', {
    access: 'account',
    answer: z.object({ deliveries: z.array(deliverySchema) }),
  })
  async list(@Who() caller: Caller, @Query({ schema: deliveryQuerySchema }) query: DeliveryQuery) {
    return { deliveries: await listDeliveries(this.db, query, visibleAccount(caller)) };
  }

  @Post(':id/resend')
  @Route('Try a failed message again, brought up to date', {
    access: 'account',
    answer: deliverySchema,
  })
  resend(@Who() caller: Caller, @Param('id', { schema: idSchema }) id: number): Promise<Delivery> {
    return dispatching(this.db, async (tx) => {
      const stored = found(await getDelivery(tx, id), `delivery ${id}`);
      const { delivery, body } = stored;
      const subscription = await ownSubscription(tx, caller, stored.subscriptionId);
      const refuse = (why: string) =>
        new InputError(`Delivery ${id} cannot be resent: ${why}`, 'conflict');
      if (delivery.state !== 'failed') throw refuse(`it is ${delivery.state}, not failed`);
      if (body.type !== 'news') throw refuse('it is about no alert');
      if (subscription.disabled)
        throw refuse(`subscription ${subscription.id} is disabled. Enable it first`);

      const members = await openMembers(tx, stored);
      const alerts = await placedAlerts(tx, [
        ...delivery.alertIds,
        ...members.map(({ alertId }) => alertId),
      ]);
      await requeue(
        tx,
        stored,
        bringUpToDate(
          body,
          members,
          alerts.map(({ alert }) => alert),
        ),
      );
      return (await getDelivery(tx, id))!.delivery;
    });
  }
}
