import { Controller, Get } from '@nestjs/common';
import { DAY, type Overview, overviewSchema } from '#domain';
import { Database, readOverview } from '#storage';
import { Route } from '../http/route.js';

@Controller('api/v1/overview')
export class OverviewController {
  constructor(private readonly db: Database) {}

  @Get()
  @Route('What is wrong now, worst first, and what was sent and held in the last seven days', {
    access: 'read',
    answer: overviewSchema,
  })
  get(): Promise<Overview> {
    return readOverview(this.db, Date.now() - 7 * DAY);
  }
}
