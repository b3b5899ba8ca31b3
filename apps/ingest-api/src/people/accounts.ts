import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { QueryFailedError, type Repository } from 'typeorm';
import {
  type Account,
  type AccountChange,
  type AccountRequest,
  type Caller,
  InputError,
  quote,
} from '#domain';
import { Tokens, hashPassword } from '#platform';
import {
  AccountEntity,
  Database,
  deleteSubscriptions,
  dispatching,
  reconsider,
  subscriptionIdsOf,
} from '#storage';
import { found } from '../http/route.js';

const UNIQUE_VIOLATION = '23505';

export const loginOf = (name: string) => name.normalize('NFKC').toLowerCase();

export function ownId({ accountId }: Caller): number {
  if (accountId === null)
    throw new InputError('This token belongs to no account. Sign in first.', 'conflict');
  return accountId;
}

export function showAccount(account: AccountEntity): Account {
  const { id, name, role, timezone, quietHours, createdAt, passwordHash } = account;
  return { id, name, role, timezone, quietHours, createdAt, hasPassword: passwordHash !== '' };
}

@Injectable()
export class Accounts {
  readonly all: Repository<AccountEntity>;

  constructor(
    private readonly db: Database,
    private readonly tokens: Tokens,
  ) {
    this.all = db.orm.getRepository(AccountEntity);
  }

  async get(id: number): Promise<AccountEntity> {
    return found(await this.all.findOneBy({ id }), `account ${id}`);
  }

  /** The oldest admin, or else a new one with no password yet. */
  async firstAdmin(): Promise<AccountEntity> {
    const oldest = await this.all.findOne({ where: { role: 'admin' }, order: { id: 'ASC' } });
    if (oldest) return oldest;
    let name = 'admin';
    for (let n = 2; await this.all.existsBy({ login: name }); n++) name = `admin${n}`;
    return this.all.save(
      this.all.create({
        name,
        login: name,
        role: 'admin',
        passwordHash: '',
        timezone: null,
        quietHours: null,
      }),
    );
  }

  async create({ password: given, ...request }: AccountRequest): Promise<Account> {
    const password = given ?? randomBytes(12).toString('base64url');
    const account = this.all.create({
      timezone: null,
      quietHours: null,
      ...request,
      login: loginOf(request.name),
      passwordHash: await hashPassword(password),
    });
    try {
      return {
        ...showAccount(await this.all.save(account)),
        password: given ? undefined : password,
      };
    } catch (error) {
      if (
        error instanceof QueryFailedError &&
        (error.driverError as { code?: string }).code === UNIQUE_VIOLATION
      )
        throw new InputError(
          `name: there is already an account named ${quote(request.name)}`,
          'conflict',
        );
      throw error;
    }
  }

  /** A new password ends every session but `keptSession`. */
  async change(
    id: number,
    { password, ...change }: AccountChange,
    keptSession?: string,
  ): Promise<Account> {
    const account = Object.assign(await this.get(id), change);
    if (account.quietHours && !account.timezone)
      throw new InputError('timezone: is needed for quiet hours, as in America/Denver');
    // Only what was given, or a slow change of password could undo a demotion made meanwhile.
    const columns = password ? { ...change, passwordHash: await hashPassword(password) } : change;
    if (Object.keys(columns).length > 0) await this.all.update({ id }, columns);
    if (password) await this.tokens.closeSessions(id, keptSession);
    this.tokens.forget();
    // What was held for the old quiet hours may be due now.
    await dispatching(this.db, async (tx) => reconsider(tx, await subscriptionIdsOf(tx, id)));
    return showAccount(account);
  }

  async remove(id: number): Promise<void> {
    await this.get(id);
    await dispatching(this.db, async (tx) => {
      await deleteSubscriptions(tx, await subscriptionIdsOf(tx, id));
      await tx.query('DELETE FROM accounts WHERE id = $1', [id]);
    });
    this.tokens.forget();
  }
}
