import { createHash, randomBytes } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { IsNull, LessThan, Not, type Repository } from 'typeorm';
import {
  type Caller,
  DAY,
  InputError,
  ROLE_SCOPES,
  SECOND,
  type Token,
  type TokenRequest,
} from '#domain';
import { AccountEntity, Database, TokenEntity } from '#storage';
import { Config } from './config.js';

/** How long another process may go on accepting a revoked token. */
const CACHE_MS = 5 * SECOND;
const SESSION_MS = 30 * DAY;

export const newToken = () => `sw_${randomBytes(32).toString('base64url')}`;
// Tokens are long and random, so a slow hash would add nothing.
export const hashOf = (token: string) => createHash('sha256').update(token).digest();
const show = ({ id, name, scopes, createdAt }: TokenEntity): Token => ({
  id,
  name,
  scopes,
  createdAt,
});

/** Programs' tokens, and people's sessions. */
@Injectable()
export class Tokens implements OnModuleInit {
  private readonly tokens: Repository<TokenEntity>;
  private readonly accounts: Repository<AccountEntity>;
  private readonly cache = new Map<string, { caller: Caller; until: number }>();

  constructor(
    db: Database,
    private readonly config: Config,
  ) {
    this.tokens = db.orm.getRepository(TokenEntity);
    this.accounts = db.orm.getRepository(AccountEntity);
  }

  async onModuleInit(): Promise<void> {
    const token = this.config.env.STILLWELL_TOKEN;
    if (token === undefined) return;
    const hash = hashOf(token);
    await this.tokens.delete({ configured: true, hash: Not(hash) });
    await this.tokens.upsert(
      { name: 'STILLWELL_TOKEN', hash, scopes: ['admin'], configured: true },
      ['hash'],
    );
  }

  /** Undefined for a token that is unknown, revoked or expired. */
  async callerOf(token: string): Promise<Caller | undefined> {
    const cached = this.cache.get(token);
    if (cached && cached.until > Date.now()) return cached.caller;
    const found = await this.tokens.findOneBy({ hash: hashOf(token) });
    if (!found || (found.expiresAt ?? Infinity) < Date.now()) return undefined;
    const { name, accountId } = found;
    const account = accountId === null ? null : await this.accounts.findOneBy({ id: accountId });
    const caller = { name, scopes: account ? ROLE_SCOPES[account.role] : found.scopes, accountId };
    this.cache.set(token, { caller, until: Date.now() + CACHE_MS });
    return caller;
  }

  async create(request: TokenRequest): Promise<Token> {
    const token = newToken();
    return { ...show(await this.tokens.save({ ...request, hash: hashOf(token) })), token };
  }

  async list(): Promise<Token[]> {
    return (await this.tokens.find({ where: { accountId: IsNull() }, order: { id: 'ASC' } })).map(
      show,
    );
  }

  async revoke(id: number): Promise<boolean> {
    const found = await this.tokens.findOneBy({ id });
    if (found?.configured) {
      throw new InputError(
        'This token comes from STILLWELL_TOKEN. Change that setting to revoke it.',
        'conflict',
      );
    }
    await this.tokens.delete({ id });
    this.forget();
    return found !== null;
  }

  async openSession({ id, name }: AccountEntity): Promise<{ token: string; expiresAt: number }> {
    const [token, expiresAt] = [newToken(), Date.now() + SESSION_MS];
    await this.tokens.delete({ expiresAt: LessThan(Date.now()) });
    await this.tokens.save({ name, hash: hashOf(token), scopes: [], accountId: id, expiresAt });
    return { token, expiresAt };
  }

  async closeSession(token: string): Promise<void> {
    await this.tokens.delete({ hash: hashOf(token), accountId: Not(IsNull()) });
    this.forget();
  }

  async closeSessions(accountId: number, kept = ''): Promise<void> {
    await this.tokens.delete({ accountId, hash: Not(hashOf(kept)) });
    this.forget();
  }

  /** Makes a change to tokens or accounts hold at once in this process. */
  forget(): void {
    this.cache.clear();
  }
}
