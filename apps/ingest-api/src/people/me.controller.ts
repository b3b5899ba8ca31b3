import { Body, Controller, Get, Patch, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  type Account,
  type Caller,
  InputError,
  type OwnChange,
  accountSchema,
  ownChangeSchema,
} from '#domain';
import { presentedToken } from '../http/access.js';
import { Route, Who } from '../http/route.js';
import { Accounts, ownId, showAccount } from './accounts.js';
import { Passwords } from './passwords.js';

@Controller('api/v1/me')
export class MeController {
  constructor(
    private readonly accounts: Accounts,
    private readonly passwords: Passwords,
  ) {}

  @Get()
  @Route('Your account', { access: 'account', answer: accountSchema })
  async me(@Who() caller: Caller): Promise<Account> {
    return showAccount(await this.accounts.get(ownId(caller)));
  }

  @Patch()
  @Route('Change your time zone, quiet hours or password', {
    access: 'account',
    answer: accountSchema,
  })
  async change(
    @Body({ schema: ownChangeSchema }) { currentPassword, ...change }: OwnChange,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Account> {
    const { id, name, passwordHash } = await this.accounts.get(ownId(request.caller));
    if (change.password && passwordHash) {
      if (!currentPassword)
        throw new InputError('currentPassword: is needed to change the password');
      if (!(await this.passwords.verify(name, currentPassword, reply)))
        throw new InputError('currentPassword: is wrong');
    }
    return this.accounts.change(id, change, presentedToken(request));
  }
}
