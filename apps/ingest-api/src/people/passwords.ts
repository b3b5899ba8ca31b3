import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { HOUR, MINUTE } from '#domain';
import { isPassword } from '#platform';
import { type AccountEntity, Database, refundUse } from '#storage';
import { type Quota, limitRate, networkOf } from '../http/rate-limit.js';
import { Accounts, loginOf } from './accounts.js';

@Injectable()
export class Passwords {
  constructor(
    private readonly db: Database,
    private readonly accounts: Accounts,
  ) {}

  /** Only wrong guesses count, and one guesser cannot by itself lock the owner out. */
  async verify(name: string, password: string, reply: FastifyReply): Promise<AccountEntity | null> {
    const [login, network] = [loginOf(name), networkOf(reply.request)];
    const quotas: Quota[] = [
      [`sign-in from ${network} as ${login}`, 10, 15 * MINUTE],
      [`sign-in from ${network}`, 100, 15 * MINUTE],
      [`sign-in as ${login}`, 200, HOUR],
    ];
    await limitRate(this.db, reply, quotas);
    const account = await this.accounts.all.findOneBy({ login });
    if (!(await isPassword(password, account?.passwordHash))) return null;
    for (const [key] of quotas) await refundUse(this.db, key);
    return account;
  }
}
