import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import {
  type Caller,
  InputError,
  type LabelFilter,
  type LabelQuery,
  type LabelRequest,
  MAX_LABEL_BYTES,
  idSchema,
  labelFilterSchema,
  labelQuerySchema,
  labelSchema,
  labelsRequestSchema,
} from '#domain';
import { Database, addLabels, deleteLabels, listLabels } from '#storage';
import { Route, Who, found } from '../http/route.js';

@Controller('api/v1/labels')
export class LabelsController {
  constructor(private readonly db: Database) {}

  @Post()
  @Route('Label ranges, all or nothing. Where labels overlap, the newest wins', {
    access: 'operate',
    status: 201,
    jsonBytes: MAX_LABEL_BYTES,
    answer: z.object({ ids: z.array(z.int()) }),
  })
  async add(
    @Body({ schema: labelsRequestSchema }) labels: LabelRequest[],
    @Who() { name }: Caller,
  ) {
    return { ids: await addLabels(this.db, labels, { origin: 'user', author: name }) };
  }

  @Get()
  @Route('List labels, newest first', {
    access: 'read',
    answer: z.object({ labels: z.array(labelSchema) }),
  })
  async list(@Query({ schema: labelQuerySchema }) query: LabelQuery) {
    return { labels: await listLabels(this.db, query) };
  }

  @Delete(':id')
  @Route('Delete a label', { access: 'operate', status: 204 })
  async remove(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    found(await deleteLabels(this.db, [id]), `label ${id}`);
  }

  @Delete()
  @Route('Delete every label that the same query would list', {
    access: 'operate',
    answer: z.object({ deleted: z.int() }),
  })
  async removeAll(@Query({ schema: labelFilterSchema }) filter: LabelFilter) {
    if (Object.keys(filter).length === 0)
      throw new InputError('Say which labels to delete, by tag, metric, label, origin, from or to');
    return { deleted: await deleteLabels(this.db, filter) };
  }
}
