import { createHash, randomBytes } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Not, type Repository } from 'typeorm';
import { InputError, SECOND, type Caller, type Token, type TokenRequest } from '#domain';
import { Database, TokenEntity } from '#storage';
import { Config } from './config.js';

/** How long another process may go on accepting a revoked token. */
const CACHE_MS = 5 * SECOND;

// Tokens are long and random, so a slow hash would add nothing.
const hashOf = (token: string) => createHash('sha256').update(token).digest();
const show = ({ id, name, scopes, createdAt }: TokenEntity): Token => ({
  id,
  name,
  scopes,
  createdAt,
});

@Injectable()
export class Tokens implements OnModuleInit {
  private readonly tokens: Repository<TokenEntity>;
  private readonly cache = new Map<string, { caller: Caller; until: number }>();

  constructor(
    db: Database,
    private readonly config: Config,
  ) {
    this.tokens = db.orm.getRepository(TokenEntity);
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

  /** Undefined for a token that is unknown or revoked. */
  async callerOf(token: string): Promise<Caller | undefined> {
    const cached = this.cache.get(token);
    if (cached && cached.until > Date.now()) return cached.caller;
    const found = await this.tokens.findOneBy({ hash: hashOf(token) });
    if (!found) return undefined;
    const caller = { name: found.name, scopes: found.scopes, accountId: null };
    this.cache.set(token, { caller, until: Date.now() + CACHE_MS });
    return caller;
  }

  async create(request: TokenRequest): Promise<Token> {
    const token = `sw_${randomBytes(32).toString('base64url')}`;
    return { ...show(await this.tokens.save({ ...request, hash: hashOf(token) })), token };
  }

  async list(): Promise<Token[]> {
    return (await this.tokens.find({ order: { id: 'ASC' } })).map(show);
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
    this.cache.clear();
    return found !== null;
  }
}
