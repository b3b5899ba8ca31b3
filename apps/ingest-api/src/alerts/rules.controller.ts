import { Body, Controller, Delete, Get, Param, Post, Put } from '@nestjs/common';
import type { Repository } from 'typeorm';
import { z } from 'zod';
import { type Rule, type RuleRequest, idSchema, ruleRequestSchema, ruleSchema } from '#domain';
import { Database, RuleEntity } from '#storage';
import { Route, found } from '../http/route.js';

const show = ({ id, body, createdAt }: RuleEntity): Rule => ({ id, ...body, createdAt });

@Controller('api/v1/rules')
export class RulesController {
  private readonly rules: Repository<RuleEntity>;

  constructor(db: Database) {
    this.rules = db.orm.getRepository(RuleEntity);
  }

  @Post()
  @Route('Create a rule. It is in force once answered', {
    access: 'admin',
    status: 201,
    answer: ruleSchema,
  })
  async create(@Body({ schema: ruleRequestSchema }) body: RuleRequest): Promise<Rule> {
    return show(await this.rules.save({ body }));
  }

  @Get()
  @Route('List rules', { access: 'read', answer: z.object({ rules: z.array(ruleSchema) }) })
  async list() {
    return { rules: (await this.rules.find({ order: { id: 'ASC' } })).map(show) };
  }

  @Get(':id')
  @Route('One rule', { access: 'read', answer: ruleSchema })
  async get(@Param('id', { schema: idSchema }) id: number): Promise<Rule> {
    return show(found(await this.rules.findOneBy({ id }), `rule ${id}`));
  }

  @Put(':id')
  @Route('Replace a rule. Its open alerts carry on', { access: 'admin', answer: ruleSchema })
  async replace(
    @Param('id', { schema: idSchema }) id: number,
    @Body({ schema: ruleRequestSchema }) body: RuleRequest,
  ): Promise<Rule> {
    await this.rules.update({ id }, { body });
    return this.get(id);
  }

  @Delete(':id')
  @Route('Delete a rule and close its open alerts', { access: 'admin', status: 204 })
  async remove(@Param('id', { schema: idSchema }) id: number): Promise<void> {
    found((await this.rules.delete({ id })).affected, `rule ${id}`);
  }
}
