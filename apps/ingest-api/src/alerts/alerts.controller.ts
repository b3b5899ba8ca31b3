import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import {
  type AcknowledgeRequest,
  type Alert,
  type AlertQuery,
  type Caller,
  type OverruleRequest,
  type Timeline,
  type TimelineQuery,
  acknowledgeRequestSchema,
  alertQuerySchema,
  alertSchema,
  idSchema,
  overruleRequestSchema,
  timelineQuerySchema,
  timelineSchema,
} from '#domain';
import { Database, acknowledge, getAlert, listAlerts, overrule } from '#storage';
import { Route, Who, found } from '../http/route.js';
import { timelineFor } from './timeline.js';

@Controller('api/v1/alerts')
export class AlertsController {
  constructor(private readonly db: Database) {}

  @Get()
  @Route('List alerts, sent and held, newest first', {
    access: 'read',
    answer: z.object({ alerts: z.array(alertSchema) }),
  })
  async list(@Query({ schema: alertQuerySchema }) query: AlertQuery) {
    return { alerts: await listAlerts(this.db, query) };
  }

  @Get(':id')
  @Route('One alert', { access: 'read', answer: alertSchema })
  async get(@Param('id', { schema: idSchema }) id: number): Promise<Alert> {
    return found(await getAlert(this.db, id), `alert ${id}`);
  }

  @Get(':id/timeline')
  @Route('What became of an alert, and why each of your subscriptions was told or not', {
    access: 'read',
    answer: timelineSchema,
  })
  timeline(
    @Who() caller: Caller,
    @Param('id', { schema: idSchema }) id: number,
    @Query({ schema: timelineQuerySchema }) query: TimelineQuery,
  ): Promise<Timeline> {
    return timelineFor(this.db, caller, id, query);
  }

  @Post(':id/acknowledge')
  @Route('Say that someone is on it, which stops reminders and escalation', {
    access: 'operate',
    answer: alertSchema,
  })
  async acknowledge(
    @Who() { name }: Caller,
    @Param('id', { schema: idSchema }) id: number,
    @Body({ schema: acknowledgeRequestSchema }) request: AcknowledgeRequest,
  ): Promise<Alert> {
    await this.get(id);
    await this.db.transaction((tx) => acknowledge(tx, [id], name, request));
    return this.get(id);
  }

  @Post(':id/overrule')
  @Route('Give it another verdict, which is kept as a label', {
    access: 'operate',
    answer: alertSchema,
  })
  async overrule(
    @Who() { name }: Caller,
    @Param('id', { schema: idSchema }) id: number,
    @Body({ schema: overruleRequestSchema }) request: OverruleRequest,
  ): Promise<Alert> {
    found(await this.db.transaction((tx) => overrule(tx, id, name, request)), `alert ${id}`);
    return this.get(id);
  }
}
