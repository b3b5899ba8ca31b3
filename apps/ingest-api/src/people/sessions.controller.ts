import {
  Body,
  Controller,
  Delete,
  Get,
  Patch,
  Post,
  Req,
  Res,
  UnauthorizedException,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  type Account,
  type Caller,
  HOUR,
  InputError,
  MINUTE,
  type OwnChange,
  type Session,
  type SignIn,
  accountSchema,
  ownChangeSchema,
  sessionSchema,
  signInSchema,
} from '#domain';
import { Tokens, isPassword } from '#platform';
import { type AccountEntity, Database, refundUse } from '#storage';
import { presentedToken } from '../http/access.js';
import { type Allowance, limitRate, networkOf } from '../http/rate-limit.js';
import { Route, Who } from '../http/route.js';
import { Accounts, loginOf, showAccount } from './accounts.js';

function ownId({ accountId }: Caller): number {
  if (accountId === null)
    throw new InputError('This token belongs to no account. Sign in first.', 'conflict');
  return accountId;
}

@Controller('api/v1')
export class SessionsController {
  constructor(
    private readonly db: Database,
    private readonly accounts: Accounts,
    private readonly tokens: Tokens,
  ) {}

  @Post('sessions')
  @Route('Sign in, for a token that lasts 30 days', {
    access: 'public',
    status: 201,
    answer: sessionSchema,
  })
  async signIn(
    @Body({ schema: signInSchema }) { name, password }: SignIn,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Session> {
    const account = await this.verify(name, password, request, reply);
    if (!account) throw new UnauthorizedException('The name or the password is wrong');
    return { ...(await this.tokens.openSession(account)), account: showAccount(account) };
  }

  @Delete('sessions/current')
  @Route('Sign out', { access: 'account', status: 204 })
  async signOut(@Req() request: FastifyRequest): Promise<void> {
    ownId(request.caller);
    await this.tokens.closeSession(presentedToken(request)!);
  }

  @Get('me')
  @Route('Your account', { access: 'account', answer: accountSchema })
  async me(@Who() caller: Caller): Promise<Account> {
    return showAccount(await this.accounts.get(ownId(caller)));
  }

  @Patch('me')
  @Route('Change your time zone, quiet hours or password', {
    access: 'account',
    answer: accountSchema,
  })
  async change(
    @Body({ schema: ownChangeSchema }) { currentPassword = '', ...change }: OwnChange,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Account> {
    const id = ownId(request.caller);
    if (
      change.password &&
      !(await this.verify(request.caller.name, currentPassword, request, reply))
    )
      throw new InputError('currentPassword: is wrong');
    return this.accounts.change(id, change, presentedToken(request));
  }

  /** Only wrong guesses count, and one guesser cannot by itself lock the owner out. */
  private async verify(
    name: string,
    password: string,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Promise<AccountEntity | null> {
    const [login, network] = [loginOf(name), networkOf(request)];
    const allowances: Allowance[] = [
      [`sign-in from ${network} as ${login}`, 10, 15 * MINUTE],
      [`sign-in from ${network}`, 100, 15 * MINUTE],
      [`sign-in as ${login}`, 200, HOUR],
    ];
    await limitRate(this.db, reply, allowances);
    const account = await this.accounts.all.findOneBy({ login });
    if (!(await isPassword(password, account?.passwordHash))) return null;
    for (const [key] of allowances) await refundUse(this.db, key);
    return account;
  }
}
