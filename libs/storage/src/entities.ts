// The tables that people edit or list. Readings, runs and deliveries are hot paths, and use SQL.
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { QuietHours, Reach, Role, RuleRequest, Scope } from '#domain';

abstract class Created {
  @PrimaryGeneratedColumn('identity')
  id!: number;

  @Column('int8', { name: 'created_at', default: () => 'now_ms()' })
  createdAt!: number;
}

@Entity('accounts')
export class AccountEntity extends Created {
  @Column('text')
  name!: string;

  @Column('text')
  login!: string;

  @Column('text')
  role!: Role;

  @Column('text', { name: 'password_hash' })
  passwordHash!: string;

  @Column('text', { nullable: true })
  timezone!: string | null;

  @Column('jsonb', { name: 'quiet_hours', nullable: true })
  quietHours!: QuietHours | null;
}

@Entity('tokens')
export class TokenEntity extends Created {
  @Column('text')
  name!: string;

  @Column('bytea')
  hash!: Buffer;

  @Column('text', { array: true })
  scopes!: Scope[];

  /** Comes from STILLWELL_TOKEN, and goes when that changes. */
  @Column('boolean', { default: false })
  configured!: boolean;

  @Column('int4', { name: 'account_id', nullable: true })
  accountId!: number | null;

  @Column('int8', { name: 'expires_at', nullable: true })
  expiresAt!: number | null;
}

@Entity('rules')
export class RuleEntity extends Created {
  @Column('jsonb')
  body!: RuleRequest;

  @Column('int8', { name: 'changed_at', default: () => 'now_ms()' })
  changedAt!: number;

  @Column('text', { name: 'rule_set', nullable: true })
  set!: string | null;
}

/** Its ends are sources, as `sourceOf` spells them. */
@Entity('links')
export class LinkEntity extends Created {
  @Column('text')
  upstream!: string;

  @Column('text')
  downstream!: string;

  @Column('text', { name: 'travel_time' })
  travelTime!: string;

  @Column('jsonb', { nullable: true })
  reach!: Reach | null;
}

export const ENTITIES = [AccountEntity, TokenEntity, RuleEntity, LinkEntity];
