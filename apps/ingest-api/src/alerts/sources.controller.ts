import { Body, Controller, Delete, Get, Param, Post, Put } from '@nestjs/common';
import type { Repository } from 'typeorm';
import { z } from 'zod';
import {
  InputError,
  type Link,
  type LinkRequest,
  type LocationRequest,
  type Tags,
  idSchema,
  linkRequestSchema,
  linkSchema,
  locationRequestSchema,
  sourceOf,
  sourceSchema,
  sourceTagsSchema,
} from '#domain';
import { Config } from '#platform';
import { Database, LinkEntity, listSources, locateSource, retireSource } from '#storage';
import { Route, found } from '../http/route.js';

const retireSchema = z.strictObject({ tags: sourceTagsSchema });

function show({ id, upstream, downstream, travelTime, reach }: LinkEntity): Link {
  return {
    id,
    upstream: JSON.parse(upstream) as Tags,
    downstream: JSON.parse(downstream) as Tags,
    travelTime,
    ...reach,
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

  @Put('sources/location')
  @Route("Set or clear a source's coordinates", { access: 'operate', status: 204 })
  locate(
    @Body({ schema: locationRequestSchema }) { tags, location }: LocationRequest,
  ): Promise<void> {
    return locateSource(this.db, this.sourceOf(tags), location);
  }

  @Post('sources/retire')
  @Route('Stop expecting readings from a source, and end its silence alerts', {
    access: 'operate',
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
    access: 'operate',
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
    // Linking the same two again replaces the link.
    const link = (await this.links.findOneBy(ends)) ?? this.links.create(ends);
    const { length, velocity, dispersion, carries } = request;
    link.reach =
      length && velocity && dispersion ? { length, velocity, dispersion, carries } : null;
    link.travelTime = request.travelTime ?? `${Math.round(length! / velocity!)}s`;
    return show(await this.links.save(link));
  }

  @Get('links')
  @Route('List links', { access: 'read', answer: z.object({ links: z.array(linkSchema) }) })
  async listLinks() {
    return { links: (await this.links.find({ order: { id: 'ASC' } })).map(show) };
  }

  @Delete('links/:id')
  @Route('Delete a link', { access: 'operate', status: 204 })
  async unlink(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    found((await this.links.delete({ id })).affected, `link ${id}`);
  }

  private sourceOf(tags: Tags): string {
    return sourceOf(tags, this.config.env.STILLWELL_SOURCE_TAGS);
  }
}
