import { Body, Controller, Get, Post, Put, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import {
  InputError,
  type ResidentOffer,
  type ResidentRequest,
  residentOfferSchema,
  residentRequestSchema,
  tagsSchema,
} from '#domain';
import { Config } from '#platform';
import { sourceName } from '#routing';
import { Database, flowLinks, listSources, readOffer, saveOffer } from '#storage';
import { Route } from '../http/route.js';
import { Residents, requireMail } from './residents.js';

@Controller('api/v1/residents')
export class ResidentsController {
  constructor(
    private readonly db: Database,
    private readonly residents: Residents,
    private readonly config: Config,
  ) {}

  @Get('offer')
  @Route('What people without an account may subscribe to', {
    access: 'admin',
    answer: residentOfferSchema,
  })
  offer(): Promise<ResidentOffer> {
    return readOffer(this.db);
  }

  @Put('offer')
  @Route("Turn residents' subscriptions on or off, and choose what they cover", {
    access: 'admin',
    answer: residentOfferSchema,
  })
  async setOffer(
    @Body({ schema: residentOfferSchema }) offer: ResidentOffer,
  ): Promise<ResidentOffer> {
    if (offer.enabled) {
      requireMail(this.config);
      // A mistyped source would promise residents alerts that never come.
      const known = new Set((await listSources(this.db)).map(({ tags }) => sourceName(tags)));
      for (const { downstream } of await flowLinks(this.db)) known.add(downstream);
      const unknown = offer.sources.map(sourceName).find((name) => !known.has(name));
      if (unknown)
        throw new InputError(
          `sources: there is no source ${unknown}. Give all its tags, as the list of sources does.`,
        );
    }
    await saveOffer(this.db, offer);
    return offer;
  }

  @Get('sources')
  @Route('The sources on offer. 404 while that is turned off', {
    access: 'public',
    answer: z.object({ sources: z.array(tagsSchema) }),
  })
  async sources() {
    return { sources: await this.residents.offeredSources() };
  }

  @Post('subscriptions')
  @Route('Ask for a confirmation link by email', {
    access: 'public',
    status: 202,
    answer: z.object({}),
  })
  async subscribe(
    @Body({ schema: residentRequestSchema }) wanted: ResidentRequest,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<object> {
    await this.residents.invite(wanted, request, reply);
    return {};
  }
}
