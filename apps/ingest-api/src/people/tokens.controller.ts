import { Body, Controller, Delete, Get, Param, Post } from '@nestjs/common';
import { z } from 'zod';
import { type Token, type TokenRequest, idSchema, tokenRequestSchema, tokenSchema } from '#domain';
import { Tokens } from '#platform';
import { Route, found } from '../http/route.js';

@Controller('api/v1/tokens')
export class TokensController {
  constructor(private readonly tokens: Tokens) {}

  @Post()
  @Route('Create a token', { access: 'admin', status: 201, answer: tokenSchema })
  create(@Body({ schema: tokenRequestSchema }) request: TokenRequest): Promise<Token> {
    return this.tokens.create(request);
  }

  @Get()
  @Route('List tokens', { access: 'admin', answer: z.object({ tokens: z.array(tokenSchema) }) })
  async list() {
    return { tokens: await this.tokens.list() };
  }

  @Delete(':id')
  @Route('Revoke a token', { access: 'admin', status: 204 })
  async revoke(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    found(await this.tokens.revoke(id), `token ${id}`);
  }
}
