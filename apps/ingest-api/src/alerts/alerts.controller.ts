import { Controller, Get, Param, Query } from '@nestjs/common';
import { z } from 'zod';
import {
  type Alert,
  type AlertQuery,
  type DeliveryQuery,
  alertQuerySchema,
  alertSchema,
  deliveryQuerySchema,
  deliverySchema,
  idSchema,
} from '#domain';
import { Database, getAlert, listAlerts, listDeliveries } from '#storage';
import { Route, found } from '../http/route.js';

@Controller('api/v1')
export class AlertsController {
  constructor(private readonly db: Database) {}

  @Get('alerts')
  @Route('List alerts, sent and held, newest first', {
    access: 'read',
    answer: z.object({ alerts: z.array(alertSchema) }),
  })
  async list(@Query({ schema: alertQuerySchema }) query: AlertQuery) {
    return { alerts: await listAlerts(this.db, query) };
  }

  @Get('alerts/:id')
  @Route('One alert', { access: 'read', answer: alertSchema })
  async get(@Param('id', { schema: idSchema }) id: number): Promise<Alert> {
    return found(await getAlert(this.db, id), `alert ${id}`);
  }

  @Get('deliveries')
  @Route('List messages to subscribers, newest first', {
    access: 'admin',
    answer: z.object({ deliveries: z.array(deliverySchema) }),
  })
  async deliveries(@Query({ schema: deliveryQuerySchema }) query: DeliveryQuery) {
    return { deliveries: await listDeliveries(this.db, query) };
  }
}
