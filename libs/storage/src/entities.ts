// The tables that people edit or list. Readings, runs and deliveries are hot paths, and use SQL.
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { Channel, RuleRequest, Scope, SubscriptionRequest } from '#domain';

abstract class Created {
  @PrimaryGeneratedColumn('identity')
  id!: number;

  @Column('int8', { name: 'created_at', default: () => 'now_ms()' })
  createdAt!: number;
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
}

@Entity('subscriptions')
export class SubscriptionEntity extends Created {
  @Column('jsonb')
  match!: SubscriptionRequest['match'];

  @Column('jsonb')
  channel!: Channel;

  @Column('text')
  secret!: string;

  @Column('boolean', { default: false })
  disabled!: boolean;
}

export const ENTITIES = [TokenEntity, RuleEntity, LinkEntity, SubscriptionEntity];
