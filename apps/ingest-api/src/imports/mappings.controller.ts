import { Body, Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { z } from 'zod';
import {
  type Mapping,
  type MappingOptions,
  mappingOptionsSchema,
  mappingSchema,
  quote,
  textSchema,
} from '#domain';
import { Zone } from '#formats';
import { Database, deleteMapping, findMapping, listMappings, saveMapping } from '#storage';
import { Route, found } from '../http/route.js';

const nameSchema = textSchema.max(100);

@Controller('api/v1/mappings')
export class MappingsController {
  constructor(private readonly db: Database) {}

  @Get()
  @Route('List saved import options', {
    access: 'read',
    answer: z.object({ mappings: z.array(mappingSchema) }),
  })
  async list() {
    return { mappings: await listMappings(this.db) };
  }

  @Get(':name')
  @Route('Read saved import options', { access: 'read', answer: mappingSchema })
  async get(@Param('name', { schema: nameSchema }) name: string): Promise<Mapping> {
    return found(await findMapping(this.db, name), `mapping ${quote(name)}`);
  }

  @Put(':name')
  @Route("Save import options under a name, such as a station's", {
    access: 'operate',
    answer: mappingSchema,
  })
  save(
    @Param('name', { schema: nameSchema }) name: string,
    @Body({ schema: mappingOptionsSchema }) options: MappingOptions,
  ): Promise<Mapping> {
    // Refuses an unknown zone now, and not with each file.
    if (options.timezone !== undefined) new Zone(options.timezone);
    return saveMapping(this.db, name, options);
  }

  @Delete(':name')
  @Route('Delete saved import options', { access: 'operate', status: 204 })
  async delete(@Param('name', { schema: nameSchema }) name: string): Promise<void> {
    found(await deleteMapping(this.db, name), `mapping ${quote(name)}`);
  }
}
