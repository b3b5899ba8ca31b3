import { Body, Controller, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import type { Repository } from 'typeorm';
import { z } from 'zod';
import { PRESETS } from '#alerting';
import {
  type Rule,
  type RuleRequest,
  type RuleSet,
  idSchema,
  presetSchema,
  ruleChangeSchema,
  ruleRequestSchema,
  ruleSchema,
  ruleSetSchema,
  textSchema,
} from '#domain';
import { Database, RuleEntity } from '#storage';
import { Route, found } from '../http/route.js';
import { applyRuleSet, checkRule } from './rule-sets.js';

const applySchema = z.strictObject({ dryRun: z.stringbool().default(false) });

const show = ({ id, body, set, createdAt }: RuleEntity): Rule => ({ id, ...body, set, createdAt });

@Controller('api/v1')
export class RulesController {
  private readonly rules: Repository<RuleEntity>;

  constructor(private readonly db: Database) {
    this.rules = db.orm.getRepository(RuleEntity);
  }

  @Post('rules')
  @Route('Create a rule. It is in force once answered', {
    access: 'operate',
    status: 201,
    answer: ruleSchema,
  })
  async create(@Body({ schema: ruleRequestSchema }) body: RuleRequest): Promise<Rule> {
    await checkRule(this.db, body);
    return show(await this.rules.save({ body, set: null }));
  }

  @Get('rules')
  @Route('List rules', { access: 'read', answer: z.object({ rules: z.array(ruleSchema) }) })
  async list() {
    return { rules: (await this.rules.find({ order: { id: 'ASC' } })).map(show) };
  }

  @Get('rules/:id')
  @Route('One rule', { access: 'read', answer: ruleSchema })
  async get(@Param('id', { schema: idSchema }) id: number): Promise<Rule> {
    return show(found(await this.rules.findOneBy({ id }), `rule ${id}`));
  }

  @Put('rules/:id')
  @Route('Replace a rule. Its open alerts carry on', { access: 'operate', answer: ruleSchema })
  async replace(
    @Param('id', { schema: idSchema }) id: number,
    @Body({ schema: ruleRequestSchema }) body: RuleRequest,
  ): Promise<Rule> {
    await checkRule(this.db, body);
    await this.rules.update({ id }, { body });
    return this.get(id);
  }

  @Delete('rules/:id')
  @Route('Delete a rule and close its open alerts', { access: 'operate', status: 204 })
  async remove(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    found((await this.rules.delete({ id })).affected, `rule ${id}`);
  }

  @Put('rule-sets/:name')
  @Route("Create, update and delete a set's rules to match these, all or nothing", {
    access: 'operate',
    answer: z.object({ changes: z.array(ruleChangeSchema) }),
  })
  async apply(
    @Param('name', { schema: textSchema }) name: string,
    @Body({ schema: ruleSetSchema }) { rules }: RuleSet,
    @Query({ schema: applySchema }) { dryRun }: z.output<typeof applySchema>,
  ) {
    for (const [i, rule] of rules.entries()) await checkRule(this.db, rule, `rules.${i}.`);
    return { changes: await applyRuleSet(this.db, name, rules, dryRun) };
  }

  @Get('presets')
  @Route('The built-in presets', {
    access: 'read',
    answer: z.object({ presets: z.record(z.string(), presetSchema) }),
  })
  presets() {
    return { presets: PRESETS };
  }
}
