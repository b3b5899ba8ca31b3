import { Body, Controller, Delete, Get, Param, Post, Put } from '@nestjs/common';
import { z } from 'zod';
import {
  type Run,
  type Schedule,
  type ScheduleRequest,
  idSchema,
  runSchema,
  scheduleRequestSchema,
  scheduleSchema,
  scheduledRequest,
} from '#domain';
import {
  Database,
  createSchedule,
  deleteSchedule,
  getRun,
  getSchedule,
  listSchedules,
  replaceSchedule,
} from '#storage';
import { Route, found } from '../http/route.js';
import { RunStarter } from './run-starter.js';

const CHANGE = { access: 'operate', answer: scheduleSchema } as const;

@Controller('api/v1/schedules')
export class SchedulesController {
  constructor(
    private readonly db: Database,
    private readonly starter: RunStarter,
  ) {}

  @Post()
  @Route('Repeat a run', { ...CHANGE, status: 201 })
  async create(
    @Body({ schema: scheduleRequestSchema }) request: ScheduleRequest,
  ): Promise<Schedule> {
    return this.get(await createSchedule(this.db, request));
  }

  @Get()
  @Route('List schedules', {
    access: 'read',
    answer: z.object({ schedules: z.array(scheduleSchema) }),
  })
  async list() {
    return { schedules: await listSchedules(this.db) };
  }

  @Get(':id')
  @Route('A schedule, with its latest run', { access: 'read', answer: scheduleSchema })
  async get(@Param('id', { schema: idSchema }) id: number): Promise<Schedule> {
    return found(await getSchedule(this.db, id), `schedule ${id}`);
  }

  @Put(':id')
  @Route('Replace a schedule', CHANGE)
  async replace(
    @Param('id', { schema: idSchema }) id: number,
    @Body({ schema: scheduleRequestSchema }) request: ScheduleRequest,
  ): Promise<Schedule> {
    await replaceSchedule(this.db, id, request);
    return this.get(id);
  }

  @Post(':id/pause')
  @Route('Start no more runs of a schedule', CHANGE)
  pause(@Param('id', { schema: idSchema }) id: number): Promise<Schedule> {
    return this.setPaused(id, true);
  }

  @Post(':id/resume')
  @Route('Resume a schedule, without making up for the pause', CHANGE)
  resume(@Param('id', { schema: idSchema }) id: number): Promise<Schedule> {
    return this.setPaused(id, false);
  }

  @Post(':id/run')
  @Route('Start a run of a schedule now', { access: 'operate', status: 202, answer: runSchema })
  async run(@Param('id', { schema: idSchema }) id: number): Promise<Run> {
    const now = Date.now();
    const runId = await this.starter.start(scheduledRequest(await this.get(id), now, now), id);
    return found(await getRun(this.db, runId), `run ${runId}`);
  }

  @Delete(':id')
  @Route('Delete a schedule and its runs', { access: 'operate', status: 204 })
  async remove(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    found(await deleteSchedule(this.db, id), `schedule ${id}`);
  }

  private async setPaused(id: number, paused: boolean): Promise<Schedule> {
    const {
      id: _,
      nextAt: _next,
      lastRun: _run,
      createdAt: _created,
      ...request
    } = await this.get(id);
    return request.paused === paused ? this.get(id) : this.replace(id, { ...request, paused });
  }
}
