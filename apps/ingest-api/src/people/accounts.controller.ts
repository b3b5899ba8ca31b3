import { Body, Controller, Delete, Get, Param, Patch, Post } from '@nestjs/common';
import { z } from 'zod';
import {
  type Account,
  type AccountChange,
  type AccountRequest,
  accountChangeSchema,
  accountRequestSchema,
  accountSchema,
  idSchema,
} from '#domain';
import { Route } from '../http/route.js';
import { Accounts, showAccount } from './accounts.js';

@Controller('api/v1/accounts')
export class AccountsController {
  constructor(private readonly accounts: Accounts) {}

  @Post()
  @Route('Create an account', { access: 'admin', status: 201, answer: accountSchema })
  create(@Body({ schema: accountRequestSchema }) request: AccountRequest): Promise<Account> {
    return this.accounts.create(request);
  }

  @Get()
  @Route('List accounts', {
    access: 'admin',
    answer: z.object({ accounts: z.array(accountSchema) }),
  })
  async list() {
    return { accounts: (await this.accounts.all.find({ order: { id: 'ASC' } })).map(showAccount) };
  }

  @Patch(':id')
  @Route("Change an account's role, password, time zone or quiet hours", {
    access: 'admin',
    answer: accountSchema,
  })
  change(
    @Param('id', { schema: idSchema }) id: number,
    @Body({ schema: accountChangeSchema }) change: AccountChange,
  ): Promise<Account> {
    return this.accounts.change(id, change);
  }

  @Delete(':id')
  @Route('Delete an account, with its sessions and subscriptions', { access: 'admin', status: 204 })
  remove(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    return this.accounts.remove(id);
  }
}
