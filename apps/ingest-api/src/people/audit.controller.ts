import { Controller, Get, Query } from '@nestjs/common';
import { z } from 'zod';
import { type Page, auditEntrySchema, pageSchema } from '#domain';
import { Database, listAudit } from '#storage';
import { Route } from '../http/route.js';

@Controller('api/v1/audit')
export class AuditController {
  constructor(private readonly db: Database) {}

  @Get()
  @Route('List sign-ins and changes, newest first', {
    access: 'admin',
    answer: z.object({ audit: z.array(auditEntrySchema) }),
  })
  async list(@Query({ schema: pageSchema }) page: Page) {
    return { audit: await listAudit(this.db, page) };
  }
}
