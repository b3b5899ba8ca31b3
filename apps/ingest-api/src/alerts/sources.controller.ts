import { Body, Controller, Delete, Get, Param, Post } from '@nestjs/common';
import type { Repository } from 'typeorm';
import { z } from 'zod';
import {
  InputError,
  type Link,
  type LinkRequest,
  type Tags,
  idSchema,
  linkRequestSchema,
  linkSchema,
  sourceOf,
  sourceSchema,
  sourceTagsSchema,
} from '#domain';
import { Config } from '#platform';
import { Database, LinkEntity, listSources, retireSource } from '#storage';
import { Route, found } from '../http/route.js';

const retireSchema = z.strictObject({ tags: sourceTagsSchema });

function show({ id, upstream, downstream, travelTime }: LinkEntity): Link {
  return {
    id,
    upstream: JSON.parse(upstream) as Tags,
    downstream: JSON.parse(downstream) as Tags,
    travelTime,
  };
}

@Controller('api/v1')
export class SourcesController {
  private readonly links: Repository<LinkEntity>;

  constructor(
    private readonly db: Database,
    private readonly config: Config,
  ) {
    this.links = db.orm.getRepository(LinkEntity);
  }

  @Get('sources')
  @Route('List sources', { access: 'read', answer: z.object({ sources: z.array(sourceSchema) }) })
  async list() {
    return { sources: await listSources(this.db) };
  }

  @Post('sources/retire')
  @Route('Stop expecting readings from a source, and end its silence alerts', {
    access: 'admin',
    status: 204,
  })
  async retire(
    @Body({ schema: retireSchema }) { tags }: z.output<typeof retireSchema>,
  ): Promise<void> {
    const source = this.sourceOf(tags);
    found(await retireSource(this.db, source), `source ${source}`);
  }

  @Post('links')
  @Route('Say that one source lies upstream of another', {
    access: 'admin',
    status: 201,
    answer: linkSchema,
  })
  async link(@Body({ schema: linkRequestSchema }) request: LinkRequest): Promise<Link> {
    const ends = {
      upstream: this.sourceOf(request.upstream),
      downstream: this.sourceOf(request.downstream),
    };
    if (ends.upstream === ends.downstream)
      throw new InputError('A source cannot lie upstream of itself');
    // Linking the same two again changes their travel time.
    const link = (await this.links.findOneBy(ends)) ?? this.links.create(ends);
    link.travelTime = request.travelTime;
    return show(await this.links.save(link));
  }

  @Get('links')
  @Route('List links', { access: 'read', answer: z.object({ links: z.array(linkSchema) }) })
  async listLinks() {
    return { links: (await this.links.find({ order: { id: 'ASC' } })).map(show) };
  }

  @Delete('links/:id')
  @Route('Delete a link', { access: 'admin', status: 204 })
  async unlink(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    found((await this.links.delete({ id })).affected, `link ${id}`);
  }

  private sourceOf(tags: Tags): string {
    return sourceOf(tags, this.config.env.STILLWELL_SOURCE_TAGS);
  }
}
