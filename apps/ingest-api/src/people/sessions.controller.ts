import {
  Body,
  Controller,
  Delete,
  Get,
  Post,
  Req,
  Res,
  UnauthorizedException,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  type CurrentSession,
  DAY,
  InputError,
  type Session,
  type SignIn,
  currentSessionSchema,
  sessionSchema,
  signInSchema,
} from '#domain';
import { Tokens, hashOf } from '#platform';
import { type AccountEntity, Database, closeAuditEntry, takeSignInLink } from '#storage';
import { presentedToken } from '../http/access.js';
import { recordRequest } from '../http/audit.js';
import { clearCookie, isFromDashboard, setCookie } from '../http/cookie.js';
import { Route } from '../http/route.js';
import { Accounts, ownId, showAccount } from './accounts.js';
import { Passwords } from './passwords.js';

@Controller('api/v1/sessions')
export class SessionsController {
  constructor(
    private readonly db: Database,
    private readonly accounts: Accounts,
    private readonly passwords: Passwords,
    private readonly tokens: Tokens,
  ) {}

  @Post()
  @Route('Sign in. The token lasts 30 days, and the dashboard gets it as a cookie', {
    access: 'public',
    status: 201,
    answer: sessionSchema,
  })
  async signIn(
    @Body({ schema: signInSchema }) proof: SignIn,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Session> {
    const { token, name, ...session } = await this.open(proof, reply);
    const caller = { name, accountId: session.account?.id ?? null };
    await closeAuditEntry(this.db, await recordRequest(this.db, reply.request, caller), 201);
    if (!isFromDashboard(reply.request)) return { token, ...session };
    setCookie(reply, token, session.expiresAt);
    return session;
  }

  @Get('current')
  @Route('Who you are and what you may do, or null', {
    access: 'anyone',
    answer: currentSessionSchema,
  })
  async current(@Req() { caller }: Partial<FastifyRequest>): Promise<CurrentSession> {
    if (!caller) return { caller: null };
    const { name, scopes, accountId } = caller;
    const account = accountId === null ? null : showAccount(await this.accounts.get(accountId));
    return { caller: { name, scopes, account } };
  }

  @Delete('current')
  @Route('Sign out', { access: 'read', status: 204 })
  async signOut(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<void> {
    if (isFromDashboard(request)) clearCookie(reply);
    else ownId(request.caller);
    await this.tokens.closeSession(presentedToken(request)!);
  }

  private async open({ token, ...proof }: SignIn, reply: FastifyReply) {
    if (token === undefined) {
      const account = await this.accountOf(proof, reply);
      const session = await this.tokens.openSession(account);
      return { ...session, name: account.name, account: showAccount(account) };
    }
    const caller = await this.tokens.callerOf(token);
    if (!caller) throw new UnauthorizedException('The token is unknown or revoked');
    if (!caller.scopes.some((scope) => scope === 'read' || scope === 'admin'))
      throw new InputError('token: needs the read scope');
    return { token, expiresAt: Date.now() + 30 * DAY, name: caller.name, account: null };
  }

  private async accountOf(
    { name, password, code }: SignIn,
    reply: FastifyReply,
  ): Promise<AccountEntity> {
    if (code === undefined) {
      const account = await this.passwords.verify(name!, password!, reply);
      if (!account) throw new UnauthorizedException('The name or the password is wrong');
      return account;
    }
    const link = await takeSignInLink(this.db, hashOf(code));
    if (!link) throw new UnauthorizedException('This link has been used, or is over an hour old');
    return link.accountId === null ? this.accounts.firstAdmin() : this.accounts.get(link.accountId);
  }
}
