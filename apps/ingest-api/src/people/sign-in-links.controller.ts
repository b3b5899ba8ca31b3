import { Body, Controller, Post } from '@nestjs/common';
import {
  HOUR,
  type SignInLink,
  type SignInLinkRequest,
  quote,
  signInLinkRequestSchema,
  signInLinkSchema,
} from '#domain';
import { Config, hashOf, newToken } from '#platform';
import { Database, addSignInLink } from '#storage';
import { Route, found } from '../http/route.js';
import { Accounts, loginOf } from './accounts.js';

@Controller('api/v1/sign-in-links')
export class SignInLinksController {
  constructor(
    private readonly db: Database,
    private readonly accounts: Accounts,
    private readonly config: Config,
  ) {}

  @Post()
  @Route('Make a link that signs in to the dashboard once, within an hour', {
    access: 'admin',
    status: 201,
    answer: signInLinkSchema,
  })
  async create(
    @Body({ schema: signInLinkRequestSchema }) { name }: SignInLinkRequest,
  ): Promise<SignInLink> {
    const account = name
      ? found(await this.accounts.all.findOneBy({ login: loginOf(name) }), `account ${quote(name)}`)
      : undefined;
    const [code, expiresAt] = [newToken(), Date.now() + HOUR];
    await addSignInLink(this.db, hashOf(code), account?.id, expiresAt);
    // A browser sends no fragment, so the code reaches no proxy's log.
    return { url: `${this.config.publicUrl}/sign-in#${code}`, expiresAt };
  }
}
